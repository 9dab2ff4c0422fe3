"""Which column is the question, and which choice is the right one."""

from pathlib import Path

import pytest

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.questions import Question, read_questions

LAYOUTS = Path(__file__).parent / "questions"
START = "category,difficulty,question,"
FRANCE = "geography,easy,Capital of France?,"


@pytest.mark.parametrize(
    ("layout", "wrong"),
    [
        ("blank_option", "Rome Berlin"),
        ("lettered_headers", "Rome Oslo Berlin"),
        ("answer_by_number", "Rome Oslo Berlin"),
        ("wordy_headers", "Rome Berlin"),
        ("list_in_a_cell", "Rome Oslo Berlin"),
    ],
)
def test_the_layouts_of_quiz_tools_are_read(layout, wrong):
    assert read_questions(LAYOUTS / f"{layout}.csv") == (
        Question("geography", "easy", "Capital of France?", "Paris", tuple(wrong.split())),
    )


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Option C,Option A,Option B,answer", "Paris,Rome,Oslo,C"),
        ("Option C,Option A,Option B,answer", "Paris,Rome,Oslo,3"),
        ("choice_0,choice_1,choice_2,answer", "Rome,Paris,Oslo,1"),
        ("option1,option2,option3,Correct Option", "Rome,Paris,Oslo,option2"),
        ("1,2,3,correct", "Rome,Paris,Oslo,2.0"),
        ("(A),(B),(C),answer", "Rome,Paris,Oslo,b)"),
        (
            "Answer 1 - max 75 characters,Answer 2 - max 75,Answer 3,Correct answer(s) - choose one",
            "Rome,Paris,Oslo,2",
        ),
        (
            'Answer 1,Answer 2,"Answer 3\n(Optional)",Correct Answer(s),Time Limit (sec)',
            "Rome,Paris,Oslo,2,20",
        ),
        ("answer,incorrect_answers/0,incorrect_answers/1", "Paris,Rome,Oslo"),
        ("answer,incorrect_answers", 'Paris,"[""Rome"", ""\\u004fslo""]"'),
        ("answer,incorrect_answers", "Paris,['Rome' 'Oslo']"),
        ("answer,wrong answers", "Paris,Rome | Oslo"),
        ("options,answer", '"Rome\nParis\nOslo",B'),
        ("options,answer", '"Rome, Paris, Oslo",Paris'),
        ("options,answer", "A) Rome|B) Paris|C) Oslo,Paris"),
        ("A,B,C,answer", "A. Rome,B. Paris,C. Oslo,B. Paris"),
        ("A,B,C,answer", "Rome,Paris,Oslo,paris."),
        ("optionA,optionB,optionC,correctAnswer", "Rome,Paris,Oslo,2 - Paris"),
        ("First option,Second option,Third option,Solution", "Rome,Paris,Oslo,2"),
        ("Answer 1 (correct),Answer 2,Answer 3", "Paris,Rome,Oslo"),
        ("Right answer,Option B,Option C", "Paris,Rome,Oslo"),
        ("Best answer,Other answer one,Other answer two", "Paris,Rome,Oslo"),
        ("choices,answer", "Paris|Rome|Oslo,0"),
        ("Q,Clue,Solution,Answer,wrong answers", "1,Seine,It has been since 987,Paris,Rome|Oslo"),
    ],
)
def test_their_relatives_are_read(read, headings, cells):
    [question] = read(f"{START}{headings}\n{FRANCE}{cells}\n")
    assert (question.answer, question.wrong) == ("Paris", ("Rome", "Oslo"))


@pytest.mark.parametrize(
    ("headings", "cells", "complaint"),
    [
        ("answer,alt one,alt two", "Paris,Rome,Oslo", "line 1: The column 'alt one' is not understood"),
        ("answer,,", "Paris,Rome,Oslo", "column number 5 is not understood"),
        ("A,B,C,answer", "Rome,,Paris,B", "line 2: The answer 'B' is not one of the choices"),
        ("A,B,C,answer", "Rome,Oslo,Paris,7", "not one of the choices"),
        ("A,B,C,answer", "Rome,Oslo,Paris,Bern", "not one of the choices"),
        ("answer,A,B,C", "Pariss,Rome,Oslo,Paris", "not one of the choices"),
        ("A,B,C,answer", "Rome,Oslo,Paris,B) Paris", "not one of the choices"),
        ("answer,option 1,option 2", "2,5,7", "could be the answer itself or the number of a choice"),
        ("options,answer_index", "Rome|Paris|Oslo,1", "could count from 0 or from 1"),
        ("A,B,C,answer", 'Rome,Oslo,Paris,"1,3"', "not one of the choices"),
        ("A,B,C,answer", "B,A,C,A", "could be the choice 'A' or the choice with that letter"),
        ("answer,wrong answers", 'Paris,"Rome, Oslo"', "one choice or several"),
    ],
)
def test_what_would_take_a_guess_is_refused(read, headings, cells, complaint):
    with pytest.raises(InputError, match=complaint):
        read(f"{START}{headings}\n{FRANCE}{cells}\n")


def test_other_rows_settle_whether_a_number_is_a_choice_or_a_place(read):
    doubtful = (LAYOUTS / "number_or_position.csv").read_text()
    with pytest.raises(InputError, match="line 2: The answer '1' could be"):
        read(doubtful)
    by_place, by_text = f"{FRANCE}Rome,Oslo,Paris,Bern,3\n", "history,easy,Of Spain?,Rome,Madrid,,,Madrid\n"
    assert read(doubtful + by_place)[0].answer == "6"
    assert read(doubtful + by_text)[0].answer == "1"
    with pytest.raises(InputError, match="line 2: The answer '1' could be"):
        read(doubtful + by_place + by_text)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("answer,wrong", "Rome,Oslo|Bern"),
        ("Answer(s),Incorrect answer(s)", "Rome,Oslo|Bern"),
        ("correct answer,answers", "B,Oslo|Rome|Bern"),
    ],
)
def test_a_lone_column_may_hold_all_the_choices(read, headings, cells):
    (question,) = read(f"category,difficulty,question,{headings}\nhistory,easy,Q?,{cells}\n")
    assert (question.answer, question.wrong) == ("Rome", ("Oslo", "Bern"))


def test_answers_count_from_0_where_a_row_shows_it(read):
    rows = "question,answer,options\nQ?,1,Rome|Oslo\nR?,0,Iron|Tin\n"
    assert [question.answer for question in read(rows)] == ["Oslo", "Iron"]
    with pytest.raises(InputError, match="from 0 or from 1"):
        read(f"{rows}S?,2,Up|Down\n")


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize(
    ("layout", "right_first"),
    [
        ("answer_first", ["3|4|5|6", "2|1|3|4"]),
        ("numbers_in_words", ["Caesar|Nero|Cato"]),
        ("choices_all_wrong", ["Jordan|Oman|Libya", "Guatemala|Peru|Chile"]),
        ("percent_escapes", ["The Baltic"]),
        ("cyrillic", ["Волга|Енисей"]),
        ("mac_roman", ["Montréal"]),
        ("no_category", ["Saturn"]),
        ("other_categories", ["4|3|5", "Paris|Rome|Oslo"]),
        ("own_subjects", ["Zinc|Neon|Argon", "56|54|58", "Taylor|Tyler|Pierce"]),
    ],
)
def test_the_right_choice_is_the_one_that_the_host_meant(layout, right_first):
    questions = read_questions(LAYOUTS / f"{layout}.csv")
    assert ["|".join([question.answer, *question.wrong]) for question in questions] == right_first


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        ("question,correct,option 1,option 2\n1+1?,2,3,4\n7+2?,9,8,10\n", ["2", "9"]),
        ("question,correct,option 1,option 2\n1+1?,2,3,4\nWho?,1,Ann,Bo\n", ["4", "Ann"]),
        ("question,option 1,option 2,correct\n2+2?,3,4,2\n7+2?,9,8,1\n", ["4", "9"]),
        ("question,answer\nWhich+city+is+it%3F,Montr%C3%A9al\nx+y+x,2x+y\n", ["Montréal", "2x+y"]),
        ("Which city?,Rome,Oslo,B\nWhich sea?,Red,Dead,A\n", ["Oslo", "Red"]),
        ('Which city?\tRome\n"Jaws" is a\tfilm\n', ["Rome", "film"]),
        ("question,answer,choice 1\nWho?,Al,Bo\nWhere?,Rome,Oslo\nWhose?,its,it's\n", ["Al", "Rome", "its"]),
        ("Questions,Answers\nWhich city?,Rome\n", ["Rome"]),
        ("#,Question,Answer 1,Answer 2,Time limit,Correct\n1,Cobalt?,CO,Co,20,Co\n2,,,,20,\n", ["Co"]),
    ],
)
def test_a_files_rows_show_how_it_is_laid_out(read, content, answers):
    assert [question.answer for question in read(content)] == answers


@pytest.mark.parametrize(
    ("headings", "cells", "shown"),
    [
        (
            "A,B,C,D,answer",
            "Ann,Bo,Both A and B,None of the above,C",
            "A Ann|B Bo|C Both A and B|D None of the above",
        ),
        ("A,B,C,D,answer", "Ann,,Cy,A & C,A", "A Ann|C Cy|D A & C"),
        ("1,2,3,answer", "Bo,Ann,Neither 1 nor 2,Ann", "1 Bo|2 Ann|3 Neither 1 nor 2"),
        ("answer,wrong 1,wrong 2", "All of the above,Bo,Ann", "A Ann|B Bo|C All of the above"),
        ("A,B,C,answer", "1 and 2,2 and 3,Vitamin A,A", ""),
    ],
)
def test_choices_that_speak_of_others_keep_their_order_and_letters(read, headings, cells, shown):
    [question] = read(f"question,{headings}\nWho?,{cells}\n")
    assert "|".join(map(" ".join, question.lettered)) == shown


@pytest.mark.parametrize(
    ("choice", "keeps_order"),
    [
        *((each, True) for each in ("Both A and B above", "All of the above are true", "The first two")),
        *((each, True) for each in ("A, B, and C are all correct", "Both of the above answers")),
        *((each, True) for each in ("Option A and option B", "All of A, B and C", "None of the options")),
        *((each, False) for each in ("All Quiet", "The first president", "None above 5 km", "A")),
    ],
)
def test_the_ways_to_speak_of_other_choices(read, choice, keeps_order):
    [question] = read(f'question,A,B,C,D,answer\nWho?,Al,Bo,Cy,"{choice}",Bo\n')
    assert bool(question.lettered) == keeps_order


def test_an_answer_that_no_row_settles_refuses_the_file_however_long(read):
    rows = "question,Option 1,Option 2,Option 3,Option 4,Correct Answer\nYears?,6,4,2,1,1\n"
    rows += "".join(f"{number}?,1,2,3,4,2\n" for number in range(20))
    with pytest.raises(InputError, match="line 2: The answer '1' could be"):
        read(rows)
    assert read(rows.replace("Correct Answer", "Correct Answer(s) (Only include Answer #)"))[0].answer == "6"
    by_text = "".join(f"Who is {number}?,Al,Bo,,,Bo\n" for number in range(20))
    assert read(f"{rows}{by_text}A slip?,Al,Bo,,,2\n")[0].answer == "1"


@pytest.mark.parametrize(
    ("content", "right_first"),
    [
        ("Q,A\nWho?,Al\n", ["Al"]),
        ("Term,Definition\nnucleus,It holds the DNA\n", ["nucleus"]),
        ("#separator:tab\n#html:false\nWho?\tAl\n", ["Al"]),
        ("Question,Answer\nIce floats,T\nIron floats,f\n", ["True|False", "False|True"]),
        ("Question,Answer\nTesla?,T\nFarad?,F\nVolt?,V\n", ["T", "F", "V"]),
        ("Question,A,B,C,D,Answer\nIce floats,True,False,N/A,-,A\nSign?,+,-,,,A\n", ["True|False", "+|-"]),
    ],
)
def test_flash_cards_and_true_or_false_sheets(read, content, right_first):
    assert ["|".join([question.answer, *question.wrong]) for question in read(content)] == right_first


@pytest.mark.parametrize(
    "content",
    [
        "question,answer\nWhat is Mars?,This is the red planet",
        "value,answer,question\n200,This is the red planet,Mars",
        "clue,answer\nThis is the red planet,What is Mars?",
    ],
)
def test_a_jeopardy_export_asks_its_clues(read, content):
    [question] = questions = read(content)
    assert (question.text, question.accepts("mars")) == ("This is the red planet", True)
    assert ("as in Jeopardy" in questions.summary) == ("question" in content)


@pytest.mark.parametrize(
    "content",
    [
        "question,answer\nWhat is Mars?,The fourth of the planets",
        "prompt,answer\nWhat is Mars?,This is the red planet",
        "question,answer,wrong\nWhat is Mars?,This is the red planet,A star",
        "answer,question\nA planet,What is Mars?",
    ],
)
def test_other_long_or_early_answers_stay_answers(read, content):
    assert read(content)[0].text == "What is Mars?"
