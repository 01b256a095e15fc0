"""`workbench audit` against its targets: python benchmarks/audit.py DATA

DATA holds documents/ (other people's files, with their known errors in index.json) and papers/rlct-nmf.md.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from workbench import audit_file
from workbench.audit.findings import Finding
from workbench.kernel.terms import subterms

BALANCED = "abs(I - J) <= c, I > 0, J > 0, c > 0"
# The comments that the RLCT paper gets, each after the line on which the key first stands.
COMMENTS = {
    "$$ (78)": "integers M, N, H, H_0, a, b, r; define c = H_0-a-b+r, I = M-a, J = N-b, R = MN-IJ; "
    "assume 0 <= r <= min(a,b), max(a,b) <= H_0 <= min(M,N), c >= 0",
    "We now determine": r"define \lambda_{\mathrm{MF}}(I,J,K,L) = if(I+L > J+K, (KJ-KL+IL)/2, if(J+L > I+K, "
    "(KI-KL+JL)/2, if(K+L > I+J, IJ/2, (2(K+L)(I+J)-(I-J)^2-(K+L)^2+mod(I+J+K+L,2))/8))); "
    r"define \lambda_{(U_0,V_0)} = R/2 + \lambda_{\mathrm{MF}}(I,J,c,0), \lambda = \lambda_{(U_0,V_0)}",
    "$$ (87)": f"case {BALANCED}, even(I+J+c)",
    "$$ (88)": f"case {BALANCED}, odd(I+J+c)",
    "$$ (89)": "case I > J + c",
    "$$ (90)": "case J > I + c",
    "$$ (91)": "case M = a or N = b or c = 0",
    "$$ (92)": r"case; define M_0 = M-H_0, N_0 = N-H_0, H_1 = H_0-r, \delta = mod(M+N-a-b-c, 2)",
    "$$ (106)": "case H_0 = r",
    "$$ (111)": r"case H >= H_0; define \bar\lambda_1 = \lambda_{(U_0,V_0)}, \bar\lambda_2 = (H-H_0) min(M,N)/2, "
    r"\bar\lambda = \bar\lambda_1 + \bar\lambda_2; forget \lambda",
    "$$ (124)": r"define \bar\lambda = ((H-H_0) min(M,N) + H_0(M+N-H_0))/2, \delta_{H_0} = mod(H_0,2), "
    r"\bar\lambda_{\mathrm{prev}} = ((H-H_0) min(M,N) + H_0(M+N-2) + \delta_{H_0})/2",
    "$$ (128)": r"define M_1 = M-a, N_1 = N-b, \tilde\lambda_{\mathrm{MF}}(I,J,K,L) = \lambda_{\mathrm{MF}}(I,J,K,L)",
    "$$ (130)": r"define H = H_0, \lambda = \lambda_{(U_0,V_0)}, "
    r"\lambda_{\mathrm{MF}} = \lambda_{\mathrm{MF}}(M,N,H,r); assume H > r; case M-N > H-r",
    "$$ (131)": "case N-M > H-r",
    "$$ (132)": "case abs(M-N) <= H-r",
    "$$ (133)": r"case; define M_1 = M-r, N_1 = N-r, H_1 = H-r, s = a-r, t = b-r, I = M_1-s, J = N_1-t, K = H_1-s-t; "
    r"define \ell(I,J,K) = \lambda_{\mathrm{MF}}(I,J,K,0), Q(I,J,K) = 2K(I+J)-(I-J)^2-K^2, "
    r"\delta_{I,J,K} = mod(I+J+K,2)",
    "$$ (140)": "case M_1 > N_1 + H_1",
    "$$ (141)": r"case; define \Delta = \lambda - \lambda_{\mathrm{MF}}, \alpha = H_1+M_1-N_1, \beta = H_1-M_1+N_1, "
    r"\varepsilon = mod(\alpha, 2)",
    "$$ (148)": "case M_1 > N_1 + H_1",
    "$$ (151)": "case N_1 > M_1 + H_1",
    "$$ (152)": "case; assume abs(M_1 - N_1) <= H_1",
    "$$ (156)": r"case 2s <= \alpha, 2t <= \beta",
    "$$ (163)": r"case 2s > \alpha",
    "$$ (171)": r"case 2t > \beta",
    "$$ (173)": r"case \Delta = 0",
}
MATRICES = re.compile(r"rank|\\Phi|\\sum|matrix|\\lVert")


def commented(text: str) -> str:
    """Line numbers stay as they are."""
    for key, comment in COMMENTS.items():
        end = text.index("\n", text.index(key))
        text = f"{text[:end]} <!-- workbench: {comment} -->{text[end:]}"
    return text


def show(name: str, figure: object, target: str) -> None:
    print(f"{name:<62}{figure!s:>14}   target: {target}")


def audited(text: str, folder: Path) -> tuple[Finding, ...]:
    (folder / "paper.md").write_text(text, encoding="utf-8")
    return audit_file(folder / "paper.md").links


def known_errors(documents: Path, folder: Path) -> None:
    """Every third document, in the order of their names, was put aside at first. Both parts are now tuned on."""
    entries = sorted(json.loads((documents / "index.json").read_text(encoding="utf-8")), key=lambda x: x["file"])
    for name, part in (("25 documents", [x for x in entries if x not in entries[2::3]]), ("12 others", entries[2::3])):
        found = known = alarms = 0
        displayed, slips_planted = Counter[str](), Counter[str]()
        for entry in part:
            links = audit_file(documents / entry["file"]).links
            wrong = {link.line for link in links if link.status == "wrong"}
            known += len(entry["errors"])
            found += sum(bool(wrong & set(error["lines"])) for error in entry["errors"])
            alarms += len(wrong.difference(*(error["lines"] for error in entry["errors"])))
            displayed.update(link.status for link in links if link.displayed)
            slips_planted.update(planted_signs(documents / entry["file"], links, folder))
        show(f"{name}: known errors called wrong", f"{found} of {known}", "at least 80%")
        show(f"{name}: other lines called wrong", alarms, "few")
        for status, target in (("confirmed", "at least 20%"), ("skipped", "at most 25%")):
            show(f"{name}: displayed links {status}", f"{displayed[status] / displayed.total():.1%}", target)
        show(f"{name}: planted signs called wrong", f"{slips_planted['wrong']} of {slips_planted.total()}", "most")
        show(f"{name}: planted signs confirmed", slips_planted["confirmed"], "0, unless the sign does not matter")


def planted_signs(path: Path, links: tuple[Finding, ...], folder: Path) -> Iterator[str]:
    """What becomes of confirmed displayed links, far apart, once a sign in the right side of each is changed."""
    lines, chosen = path.read_text(encoding="utf-8").split("\n"), list[int]()
    for index, link in enumerate(links):
        line, signs = lines[link.line - 1], [x.start() for x in re.finditer(r"(?<=[\w)} ])[-+]", link.right)]
        is_apart = not chosen or link.line > links[chosen[-1]].line + 8
        if link.status == "confirmed" and link.displayed and link.relation == "=" and signs and is_apart:
            start = line.rfind(link.right)
            if start > line.find("=") >= 0:
                place = start + signs[len(signs) // 2]
                lines[link.line - 1] = line[:place] + {"+": "-", "-": "+"}[line[place]] + line[place + 1 :]
                chosen.append(index)
    if chosen:
        (folder / path.name).write_text("\n".join(lines), encoding="utf-8")
        after = audit_file(folder / path.name).links
        for link in (after[index] for index in chosen):
            if link.status == "confirmed":
                print(f"  still confirmed: {path.name}:{link.line}: {link.left} = {link.right}: {link.reason}")
            yield link.status


def slips(line: str) -> Iterator[str]:
    """The line with one sign or coefficient changed, in the right side of its one equation."""
    start = line.index("=")
    end = start + len(re.split(r"\$\$|\\[lg]eq|[<>]", line[start:])[0])
    for match in re.compile(r"[-+]|(?<![_^]\{)(?<![_^\d])\d+").finditer(line, start, end):
        other = {"+": "-", "-": "+"}.get(match[0]) or str(int(match[0]) + 1)
        yield line[: match.start()] + other + line[match.end() :]


def planted(name: str, text: str, links: tuple[Finding, ...], folder: Path, rounds: int) -> None:
    """Each round plants slips in lines that are far apart. Every such change alters a polynomial's value."""
    lines, chance = text.split("\n"), random.Random(0)
    polynomial = {"=", "+", "*", "neg", "^", "/", "num", "int", "real"}
    targets = [
        link
        for link in links
        if link.status == "confirmed"
        and link.evidence == "expansion"
        and not link.claim
        and link.displayed
        and link.term
        if {part.op for part in subterms(link.term)} <= polynomial and link.term.args[0].op not in ("int", "real")
        if lines[link.line - 1].partition("<!--")[0].count("=") == 1 and "$$" in lines[link.line - 1]
    ]
    total = caught = confirmed = 0
    for _ in range(rounds):
        chosen, changed = list[Finding](), list(lines)
        for link in chance.sample(targets, len(targets)):
            options = list(slips(lines[link.line - 1].partition("<!--")[0]))
            if options and all(abs(link.line - other.line) > 8 for other in chosen):
                chosen.append(link)
                changed[link.line - 1] = chance.choice(options) + "".join(lines[link.line - 1].partition("<!--")[1:])
        after = audited("\n".join(changed), folder)
        statuses = [after[links.index(link)].status for link in chosen]
        total, caught = total + len(chosen), caught + statuses.count("wrong")
        confirmed += statuses.count("confirmed")
    show(f"planted slips called wrong, {name}", f"{caught} of {total}", "at least 90%")
    show(f"planted slips confirmed, {name}", confirmed, "0")


def rlct(paper: Path, folder: Path) -> None:
    text = paper.read_text(encoding="utf-8")
    plain, helped = audited(text, folder), audited(commented(text), folder)
    show("RLCT paper: false alarms as it stands", sum(link.status == "wrong" for link in plain), "0")
    show("RLCT paper: false alarms with comments", sum(link.status == "wrong" for link in helped), "0")
    show("RLCT paper: comment lines", len(COMMENTS), "at most 25")
    first, last = (text[: text.index(f"$$ ({label})")].count("\n") + 1 for label in (79, 174))
    scalar = [x for x in helped if first <= x.line <= last and x.displayed and not MATRICES.search(x.left + x.right)]
    confirmed = sum(link.status == "confirmed" for link in scalar)
    figure = f"{confirmed}/{len(scalar)} = {confirmed / len(scalar):.0%}"
    show("RLCT paper: displayed scalar links of (79)-(174) confirmed", figure, "at least 90%")
    planted("no comments", text, plain, folder, rounds=12)
    planted("with comments", commented(text), helped, folder, rounds=2)


def seconds(*arguments: str, runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def speed(documents: Path, folder: Path) -> None:
    paper = max(documents.glob("*.tex"), key=lambda path: path.stat().st_size)
    longer = folder / "longer.tex"
    longer.write_text(paper.read_text(encoding="utf-8").replace(r"\end{document}", "") * 10, encoding="utf-8")
    unit = seconds("-c", "import sympy", runs=3)
    once, tenfold = (seconds("-m", "workbench", "audit", str(path), runs=n) for path, n in ((paper, 2), (longer, 1)))
    show(
        f"{paper.stat().st_size // 1000} KB in {once:.1f} s, over the time of importing SymPy",
        f"{once / unit:.1f}",
        "at most 40",
    )
    show(f"ten times the text in {tenfold:.1f} s, over that", f"{tenfold / once:.1f}", "at most 12")


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        known_errors(data / "documents", Path(folder))
        rlct(data / "papers" / "rlct-nmf.md", Path(folder))
        speed(data / "documents", Path(folder))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
