"""Reads a question file. A row is read, or left out and named; a file with many bad rows is refused."""

import dataclasses
import functools
from pathlib import Path

from bidzoo.envs.presidency_v0.questions.deck import subjects_of
from bidzoo.envs.presidency_v0.questions.labels import misspellings, subject_spellings
from bidzoo.envs.presidency_v0.questions.question import Question
from bidzoo.envs.presidency_v0.questions.rows import SheetReader
from bidzoo.envs.presidency_v0.questions.sheet import Sheet, read_csv
from bidzoo.envs.presidency_v0.questions.workbook import read_workbook
from bidzoo.envs.presidency_v0.state import CATEGORIES
from bidzoo.support.errors import InputError, shown
from bidzoo.support.files import read_limited, read_text
from bidzoo.support.text import counted, joined

MAX_BYTES = 2**22

_KIND = "question file"
_MOST_BAD = 0.2  # of the rows; with more, the layout has probably been misunderstood
_FAULTS_TOLD = 20
_SUBJECTS_TOLD = 12


class Questions(tuple[Question, ...]):
    summary = ""
    """For the host: what was read, and what was left out."""


@functools.cache
def shipped_questions() -> tuple[Question, ...]:
    folder = Path(__file__).parent / "data"
    return tuple(question for name in CATEGORIES for question in read_questions(folder / f"{name}.csv"))


def read_questions(path: Path) -> Questions:
    """From an .xlsx workbook, or from text with a delimiter."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"The {_KIND} {path} cannot be read as {suffix}; save it as .xlsx or .csv.")
    content = (read_limited if suffix in (".xlsx", ".xlsm") else read_text)(path, MAX_BYTES, _KIND)
    try:
        sheets, skipped = read_workbook(content) if isinstance(content, bytes) else ([read_csv(content)], [])
        return _gather(sheets, skipped)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _gather(sheets: list[Sheet], skipped: list[str]) -> Questions:
    """In a workbook of several sheets, each one's name is its subject unless its rows have their own."""
    kept: dict[tuple[str, frozenset[str]], tuple[str, Question]] = {}
    faults, repeats, remarks = [], [], []
    for sheet in sheets:
        reader = SheetReader(sheet, sheet.name if sheets[1:] else "")
        for line, question in reader.questions().items():
            choices = frozenset(map(str.casefold, (question.answer, *question.wrong)))
            place, first = kept.setdefault((question.text.casefold(), choices), (sheet.place(line), question))
            if first.answer.casefold() != question.answer.casefold():
                reader.faults[line] = (
                    f"{place[0].upper()}{place[1:]} has the same question with another answer."
                )
            elif first is not question:
                repeats.append(sheet.place(line))
        faults += [f"{sheet.place(line)}: {fault}" for line, fault in sorted(reader.faults.items())]
        remarks += reader.remarks
    if len(faults) > _MOST_BAD * (len(kept) + len(faults)):
        raise InputError(faults[0])
    if not kept:
        raise InputError(f"{sheets[0].place(sheets[0].start)}: No question follows the header.")
    spellings = subject_spellings(question.subject for _, question in kept.values())
    questions = Questions(
        dataclasses.replace(each, subject=spellings[each.subject]) for _, each in kept.values()
    )
    remarks += [
        f"One question has the subject {shown(odd)}; did you mean {shown(usual)}?"
        for odd, usual in misspellings(subjects_of(questions))
    ]
    if repeats:
        remarks.append(f"Left out {counted(len(repeats), 'repeat')}, from {repeats[0]}.")
    if skipped:
        remarks.append(f"Skipped the sheet {joined(map(shown, skipped[:_FAULTS_TOLD]))}, with no header.")
    remarks += [f"Left out {fault}" for fault in faults[:_FAULTS_TOLD]]
    if faults[_FAULTS_TOLD:]:
        remarks.append(f"Left out {counted(len(faults) - _FAULTS_TOLD, 'more bad row')}.")
    questions.summary = "\n".join(dict.fromkeys([_tally(questions), *remarks]))
    return questions


def _tally(questions: Questions) -> str:
    sizes = subjects_of(questions)
    told = [f"{count:,} of {subject}" for subject, count in sizes.most_common(_SUBJECTS_TOLD) if subject]
    if len(sizes) > _SUBJECTS_TOLD:
        told.append(f"those of {counted(len(sizes) - _SUBJECTS_TOLD, 'other subject')}")
    return f"Read {counted(len(questions), 'question')}{f': {joined(told)}' if told else ''}."
