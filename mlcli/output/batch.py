"""The summary of a batch: a table, and JUnit XML for CI."""

from collections import Counter
from typing import NamedTuple
from xml.etree import ElementTree

from mlcli.core.errors import UNMET, count
from mlcli.core.text import printable
from mlcli.output.table import Table

OUTCOMES = ("passed", "unmet", "invalid", "failed")  # by exit code


class Line(NamedTuple):
    """One run of a batch."""

    config: str
    name: str
    exit_code: int
    problems: list[str]
    seconds: float = 0.0
    task: str | None = None
    best: str | None = None
    metric: str | None = None
    score: float | None = None
    met: int = 0
    required: int = 0
    out: str | None = None
    notes: list[str] = []
    warnings: list[str] = []
    skipped: bool = False  # for want of an optional package

    @property
    def status(self) -> str:
        return "skipped" if self.skipped else OUTCOMES[self.exit_code]


def tally(lines: list[Line]) -> str:
    by_gravity = sorted(lines, key=lambda line: (line.exit_code, line.skipped))
    worst = {line.config: line.status for line in by_gravity}
    counts = Counter(worst.values())
    outcomes = ", ".join(f"{counts[at]} {at}" for at in (*OUTCOMES, "skipped") if counts[at])
    return f"{count(len(worst), 'config')}: {outcomes}"


def summary_table(lines: list[Line], *, detailed: bool) -> Table:
    records = [
        {
            "run": line.name,
            "status": line.status,
            "met": f"{line.met} of {line.required}" if line.required else "",
            "metric": line.metric or "",
            "score": "" if line.metric is None else line.score,
            "warnings": len(line.warnings) or "",
        }
        for line in lines
    ]
    if detailed:
        for record, line in zip(records, lines, strict=True):
            record |= {"best": line.best or "", "config": line.config, "out": line.out or ""}
            record["warnings"] = " ".join(line.warnings)
            record["problems"] = " ".join(line.problems)
    return Table.of("summary", "", records)


def junit_xml(lines: list[Line]) -> bytes:
    suite = ElementTree.Element(
        "testsuite",
        name="mlcli",
        tests=str(len(lines)),
        failures=str(sum(line.exit_code == UNMET for line in lines)),
        errors=str(sum(line.exit_code > UNMET for line in lines)),
        time=f"{sum(line.seconds for line in lines):.3f}",
    )
    for line in lines:
        names = {"name": printable(line.name), "classname": "mlcli", "file": printable(line.config)}
        case = ElementTree.SubElement(suite, "testcase", names, time=f"{line.seconds:.3f}")
        if line.exit_code:
            problems = [printable(problem) for problem in line.problems]
            kind = "failure" if line.exit_code == UNMET else "error"
            ElementTree.SubElement(case, kind, message=problems[0]).text = "\n".join(problems)
        if line.skipped:
            ElementTree.SubElement(case, "skipped", message=printable(line.notes[0]))
        if line.warnings:
            told = "\n".join(f"warning: {printable(text)}" for text in line.warnings)
            ElementTree.SubElement(case, "system-out").text = told
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return bytes(ElementTree.tostring(suites, "utf-8", xml_declaration=True)) + b"\n"
