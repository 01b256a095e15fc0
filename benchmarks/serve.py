"""How soon `workbench serve` answers a line, on loopback: for one student, and for a class.

Usage: python benchmarks/serve.py [--students 30] [--seconds 60]

A line's time runs from sending it to be saved until its feedback is back. No line is sent twice, so none is cached.
"""

import argparse
import random
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from time import perf_counter, sleep

import psutil

from workbench import mark_class, worksheet

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import Server, Visitor

INTERVAL = 5  # seconds between a student's lines
BLANKS = ["quadratic=1,3,5", "geometric=2", "quotient-rule=2"]
# Each with the grade that it should get. {0} is a number that no other line has.
LINES = [
    ("Q1", "{0}x^2 + {0}bx/a = -{0}c/a (dividing by a)", "correct"),
    ("Q1", "{0}x^2 + {0}bx/a = {0}c/a", "wrong"),
    ("Q2", r"\left({0}x+\frac{{{0}b}}{{2a}}\right)^2 = \frac{{{0}^2(b^2-4ac)}}{{4a^2}}", "correct"),
    ("Q3", "x = (-{0}b +- {0}sqrt(b^2-4ac))/(2*{0}a)", "correct"),
    ("Q3", "x = (-{0}b + {0}sqrt(b^2-4ac))/(2*{0}a)", "wrong"),
    ("Q4", "({0} - {0}r^n)/({0} - {0}r) + r^n by IH", "correct"),
    ("Q4", "(1 - r^n)/(1 - r) + {0}r^n", "wrong"),
    ("Q5", "({0}x^2 + {0} - 2*{0}x^2)/({0}(x^2+1)^2)", "correct"),
    ("Q5", "(x^2 + 1 - {0}x)/(x^2+1)^2", "wrong"),
]
NUMBERS = count(3)


def send(student: Visitor, line: tuple[str, str, str]) -> tuple[float, bool]:
    """The time, and whether the line got its grade and is in the store."""
    field, template, grade = line
    text, start = template.format(next(NUMBERS)), perf_counter()
    try:
        found = student.type(field, text)["grade"]
    except (AssertionError, OSError):
        return perf_counter() - start, False
    return perf_counter() - start, found == grade and student.work[field] == text


def lesson(student: Visitor, seed: int, rounds: int) -> list[tuple[float, bool]]:
    chance, results = random.Random(seed), []
    start = perf_counter() + chance.uniform(0, INTERVAL)
    for i in range(rounds):
        sleep(max(0.0, start + i * INTERVAL - perf_counter()))
        results.append(send(student, chance.choice(LINES)))
    return results


def report(name: str, results: list[tuple[float, bool]], target: str) -> None:
    times = sorted(1000 * seconds for seconds, _ in results)
    median, high = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    lost = sum(not kept for _, kept in results)
    print(f"{name}: {len(times)} lines, median {median:.0f} ms, 95% within {high:.0f} ms, at most {times[-1]:.0f} ms")
    print(f"  lost or misgraded: {lost} (target: {target})")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        results = [f"first-year/{blank.partition('=')[0]}" for blank in BLANKS]
        sheet = worksheet(*results, blank=BLANKS, out=Path(folder, "set")).folder
        print(f"load average at the start: {psutil.getloadavg()[0]:.1f}")
        with Server(folder, sheet) as server, ThreadPoolExecutor(arguments.students) as threads:
            alone = Visitor(server, "set")
            report("one student", [send(alone, line) for line in LINES * 5], "200 ms")
            students = [Visitor(server, "set") for _ in range(arguments.students)]
            rounds = [arguments.seconds // INTERVAL] * len(students)
            lessons = threads.map(lesson, students, count(), rounds)
            report(f"{len(students)} students", [x for one in lessons for x in one], "95% within 1,000 ms, none lost")
            main_process = psutil.Process(server.process.pid)
            megabytes = sum(x.memory_info().rss for x in (main_process, *main_process.children())) >> 20
            print(f"the server and its workers hold {megabytes} MB")
        start = perf_counter()
        print(f"marking {len(list(mark_class(sheet)))} students takes {perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
