"""Derivations with blanks in them, for students, and their solutions, for their teacher."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from workbench.derivation.checker import Progress
from workbench.derivation.findings import Result, flatten
from workbench.derivation.loading import Target
from workbench.errors import InputError
from workbench.files import publish
from workbench.report.typesetting import Typesetter
from workbench.teaching import sheets
from workbench.teaching.blanks import Blanks, NoBlanksError
from workbench.teaching.copies import tidy
from workbench.teaching.forms import read_form
from workbench.teaching.key import KEY, SheetVariant, dump_key
from workbench.teaching.lesson import TEMPLATES, Choice, choose_all
from workbench.teaching.sheets import SheetPart
from workbench.teaching.variants import draws, parameters, with_numbers

USUAL_VARIANTS = 30
MAX_VARIANTS = 500
MOST_REJECTED = 50  # draws in a row that meet the hypotheses, and yet make no sheet


@dataclass(frozen=True, repr=False)
class Worksheet:
    id: str  # of its results, with commas between
    folder: Path
    lines: tuple[str, ...]  # the numbers of the lines that are blank, such as "(94)"
    text: str  # the student's sheet; of several variants, the first
    notes: tuple[str, ...]  # for the teacher
    variants: int = 1

    def __repr__(self) -> str:
        return self.text


class _Recipe(NamedTuple):
    """What the teacher asks for, of each result by its id."""

    blanks: Mapping[str, Sequence[str]]
    forms: Mapping[str, Sequence[str]]
    derive: bool
    progress: Progress


def worksheet(
    *targets: Target,
    blank: str | Iterable[str | int] | None = None,
    derive: bool = False,
    form: str | Iterable[str] | None = None,
    vary: Mapping[str, Sequence[int]] | None = None,
    variants: int = USUAL_VARIANTS,
    seed: int = 0,
    hints: bool = False,
    out: str | PathLike[str] = "worksheet",
    progress: Progress = lambda task, done, total: None,
) -> Worksheet:
    """Write a worksheet on the results that the targets name: `student/` to hand out, and `teacher/` to keep.

    `blank` gives lines by their numbers; a range such as `"2..4"` asks for a derivation of any length in their place,
    as `derive` does for the inside of every chain. `form` is what a last line has to be, such as `"factored"`. Among
    several results, each of these starts with the name of its own, as in `"quadratic=1,3"`.
    `vary` gives parameters the whole numbers that `variants` different sheets draw from, by the `seed`.
    With `hints`, a blank keeps its author's sentence of explanation.
    """
    choices = choose_all(targets)
    choices = [x for x in choices if not x.library.drafts[x.id].erratum] or choices
    recipe = _Recipe(_by_result(blank, choices), _by_result(form, choices), derive, progress)
    general = _parts(choices, recipe, passing_over=True)
    kept = {part.lesson.result.id for part in general}
    notes = [f"{x.id} is left off the sheet: it has no line to leave blank." for x in choices if x.id not in kept]
    choices = [x for x in choices if x.id in kept]
    # The same lines are blank in each variant, so that a question has one number for the whole class.
    recipe = recipe._replace(blanks={part.lesson.result.id: part.blanks.names for part in general})
    made = list(_variants(choices, recipe, vary, variants, seed)) if vary else [general]
    papers = dict.fromkeys(part.lesson.paper.title for part in made[0])
    title = "; ".join(papers) if choices[1:] else made[0][0].lesson.result.title
    notes += dict.fromkeys(note for parts in made for note in _giveaways(parts))
    if vary and len(made) < variants:
        notes.append(f"Of the {variants} variants that were asked for, these numbers gave {len(made)}.")

    typesetter = Typesetter("html", TEMPLATES)
    files = {f"{who}/{name}": asset for name, asset in typesetter.assets().items() for who in ("student", "teacher")}
    keys, texts = [], []
    for count, parts in enumerate(made, 1):
        variant, suffix = (count, f"-{count}") if made[1:] else (None, "")
        asked = [part.for_students(hints) for part in parts]
        page = partial(typesetter.page, title=title, variant=variant, unlinked=sheets.unlinked)
        texts.append(sheets.text(title, asked, variant))
        files |= {
            f"student/worksheet{suffix}.html": page("worksheet.html", "", sheet=asked, mode="blank"),
            f"student/worksheet{suffix}.txt": texts[-1].encode(),
            f"student/answers{suffix}.txt": sheets.answers(title, asked, variant).encode(),
            f"teacher/solutions{suffix}.html": page("worksheet.html", "", sheet=parts, mode="solved"),
            f"teacher/solutions{suffix}.txt": sheets.answers(title, parts, variant).encode(),
        }
        live = page("sheet.html", "", sheet=asked, mode="live").decode()
        keys.append(SheetVariant(tuple(exercise for part in parts for exercise in part.exercises), live))
    publish(out, files | {KEY: dump_key(title, keys)}, job="worksheet")
    tags = tuple(place.line.tag for part in made[0] for place in part.blanks.chosen)
    return Worksheet(", ".join(x.id for x in choices), Path(out), tags, texts[0], tuple(notes), len(made))


def _by_result(given: str | Iterable[str | int] | None, choices: Sequence[Choice]) -> dict[str, list[str]]:
    found = dict[str, list[str]]()
    for item in map(str, [given] if isinstance(given, str) else given or ()):
        name, _, rest = item.partition("=")
        named = [x.id for x in choices if name.strip() in (x.id, x.id.partition("/")[2])] if rest else []
        if not named and choices[1:]:
            example = f"{choices[0].id.partition('/')[2]}={rest or item}"
            raise InputError(f"say which result '{item}' is for, as in {example}: {', '.join(x.id for x in choices)}")
        found.setdefault(named[0] if named else choices[0].id, []).append(rest if named else item)
    return found if found or given is None else {x.id: [] for x in choices}


def _parts(choices: Sequence[Choice], recipe: _Recipe, passing_over: bool = False) -> list[SheetPart]:
    """With `passing_over`, a result with no line to leave blank is left out, unless an option names it."""
    parts: list[SheetPart] = []
    for choice in choices:
        lesson = choice.lesson(recipe.progress)
        if not _sound(result := lesson.result):
            cause = "a worksheet needs a proof whose steps are all proved"
            raise InputError(f"{result.id} is {result.verdict}, and {cause}")
        try:
            blanks = Blanks(choice, lesson, recipe.blanks.get(choice.id), recipe.derive)
        except NoBlanksError:
            is_last_hope = not parts and choice is choices[-1]
            if not passing_over or is_last_hope or choice.id in (*recipe.blanks, *recipe.forms):
                raise
            continue
        forms = read_form("+".join(recipe.forms[choice.id])) if recipe.forms.get(choice.id) else None
        if forms and not any(place.is_last for place in blanks.chosen):
            raise InputError(f"a form is asked of a last line, and none of {choice.id} is blank")
        parts.append(SheetPart.of(lesson, blanks, parts[-1].last_question + 1 if parts else 1, forms))
    return parts


def _variants(
    choices: Sequence[Choice], recipe: _Recipe, ranges: Mapping[str, Sequence[int]], wanted: int, seed: int
) -> Iterator[list[SheetPart]]:
    """Each is proved anew. Numbers that break a hypothesis, or that leave nothing to do in a blank, are passed over."""
    if not 1 <= wanted <= MAX_VARIANTS:
        raise InputError(f"the number of variants is from 1 to {MAX_VARIANTS}")
    if unused := ranges.keys() - {x.value for choice in choices for x in parameters(choice, ranges)}:
        raise InputError(f"no result on the sheet has a variable {min(unused)}")
    made, rejected, cause = 0, 0, "none of them meets the hypotheses"
    for values in draws(ranges, seed):
        try:
            instances = [x for x in (with_numbers(choice, values) for choice in choices) if x]
            if len(instances) < len(choices):
                continue
            parts = _parts(instances, recipe)
        except InputError as error:
            rejected, cause = rejected + 1, f"at {', '.join(f'{x} = {n}' for x, n in values.items())}, {error}"
        else:
            made, rejected = made + 1, 0
            yield parts
        if made == wanted or rejected == MOST_REJECTED:
            break
    if not made:
        raise InputError(f"these numbers give no variant: {cause}")


def _sound(result: Result) -> bool:
    """Marking takes the author's lines for true, so each has to be proved, if only at the result's stated sizes."""
    steps = list(flatten(result.steps))
    if result.verdict not in ("proved", "tested") or any(s.verdict not in ("proved", "cited", "tested") for s in steps):
        return False
    tested = [step for step in steps if step.verdict == "tested" and step.kind in ("fact", "link")]
    return all(step.checks for step in tested)


def _giveaways(parts: Sequence[SheetPart]) -> Iterator[str]:
    printed = {term for part in parts for term in part.blanks.printed}
    for part in parts:
        if part.blanks.hides_statement:
            yield f"The statement of {part.lesson.result.id} is left off the sheet, since it holds a solution."
        for place in part.blanks.chosen:
            if tidy(place.solution) in printed:
                yield f"The solution to Q{part.questions[place.line.anchor].number} is printed elsewhere on the sheet."
