import datetime
import zipfile

import openpyxl
import pytest

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Question, read_questions


@pytest.fixture
def read(tmp_path):
    def save_and_read(form="General", **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            page = book.create_sheet(name)
            for row in rows:
                page.append(row)
            page["B2"].number_format = form
        book.save(tmp_path / "Quiz.XLSX")
        return read_questions(tmp_path / "Quiz.XLSX")

    return save_and_read


def test_each_sheet_is_a_subject_unless_its_rows_have_their_own(read):
    questions = read(
        Notes=[["Fill in the other sheets"]],
        Maths=[
            ["Year 7"],
            [],
            [None, "Question", "Option 1", "Option 2", "Correct"],
            [1, "7 x 8?", 54, 56, 2],
        ],
        Rest=[["Subject", "Question", "Answer"], ["Art", "Is red warm?", True], [None, "Who?", "Miró"]],
    )
    assert questions == (
        Question("Maths", "", "7 x 8?", "56", ("54",)),
        Question("Art", "", "Is red warm?", "True", ("False",)),
        Question("Art", "", "Who?", "Miró", ()),
    )
    assert "Skipped the sheet 'Notes'" in questions.summary


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (0.6, "0%", "60%"),
        (0.125, "0.0%", "12.5%"),
        (1200.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1,200.50"),
        (5, "#,##0\\ [$€-407]", "5 €"),
        (1.5, "# ?/?", "1 1/2"),
        (0.1 + 0.2, "General", "0.3"),
        (-1776.0, "General", "-1776"),
        (datetime.date(1969, 7, 20), "mm-dd-yy", "20 July 1969"),
        (datetime.time(15, 45), "h:mm", "15:45"),
    ],
)
def test_a_cell_reads_as_the_spreadsheet_shows_it(read, value, form, shown):
    assert read(form, Quiz=[["Question", "Answer"], ["What?", value]]) == (
        Question("", "", "What?", shown, ()),
    )


def test_a_bad_workbook_says_why(read, tmp_path):
    with pytest.raises(InputError, match="row 2 of 'Quiz': The answer is empty"):
        read(Quiz=[["Question", "Answer"], ["What?", "#DIV/0!"]])
    with pytest.raises(InputError, match=r"row 1: .* no answer column"):
        read(Quiz=[["Question", "Reply"]])
    (tmp_path / "text.xlsx").write_text("question,answer\n")
    with zipfile.ZipFile(tmp_path / "huge.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("sheet.xml", bytes(2**25 + 1))
    for name, complaint in [
        ("text.xlsx", "not an .xlsx"),
        ("huge.xlsx", "larger than"),
        ("old.xls", "save it as"),
    ]:
        with pytest.raises(InputError, match=complaint):
            read_questions(tmp_path / name)
