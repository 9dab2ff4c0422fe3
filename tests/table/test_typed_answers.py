import pytest

from bidzoo.envs.presidency_v0.questions import Question

SAME = """
60%=60 | 60%=60 percent | $5=5 | $5=5 dollars | £1,200.50=1200.5 | -$5=-5 | 2.50=2.5 | 1,5=1.5 | 0.5=.5
1,500=1500 | 1 000 000=1.000.000 | 1.234,5=1234.5 | 1 1/2=1½ | 1 1/2=3/2 | 1 1/2=1.5 | 1/2=1 / 2 | 10²=10^2
10⁻³=0.001 | 3×10⁸=3 x 10^8 | m²=m2 | H₂O=h2o | −40=-40 | -40=minus 40 | 100 °C=100 | 100°C=100 degrees
5 km=5 | 7=Seven | 2, 3=2,3 | 1861–1865=1861 - 1865 | Catch-22=Catch 22 | B29=b—29 | A-10=A 10 | No. 10=no.10
Lewis & Clark=Lewis and Clark | The Río Grande= rio  grande. | Łódź=lodz | U.S.A.=usa | AC/DC=acdc | #1=1
Star Wars: A New Hope=star wars (a new hope) | O’Neill=oneill | Волга=ВОЛГА | ?=? | 4 July, 1776=4 july 1776
5 m=5 | 5 m=5m | 5 m=5 metres | 12 cm²=12 | 9.8 m/s²=9.8 | 60 mph=60 | 2 kg=2 kilograms | 5 min=5 minutes
20 July 1969=July 20, 1969 | July 4=4th of July | 2x - 1=2X-1 | 1/2 m=0.5 m | 5 m/s=5 | -5 m=-5
12 cm²=12 cm^2 | 9.8 m/s²=9.8 m/s^2 | 8 mm³=8
"""
DIFFERENT = """
1,5=15 | 1 1/2=11/2 | 1½=11/2 | 10²=102 | 2.5=25 | 3.142=3142 | 0.5=05 | 1-2=12 | -40=40 | A-10=10 | 3:45=345
$5=£5 | 60%=$60 | 100 °C=100 °F | 5 km=5 cm | 5 million=5 | C++=C | F#=F | x+1=x-1 | 1,2,3=123 | 1/0=0
Rio Grande=Rio | ?=! | ?= | 4/7/1776=8/14/1776 | 0=0^-1 x | 9=9^999999999
$5m=$5 | 5 m=5 g | 12 cm²=12 cm | 5 hours=5 days | -x=x | x-1=x1 | x/2=x2 | 5-x=5x | A-=A | かき=がき
"""


def pairs(text):
    return [pair.split("=") for line in text.strip().splitlines() for pair in line.split(" | ")]


@pytest.mark.parametrize(("listed", "right"), [(SAME, True), (DIFFERENT, False)], ids=["same", "different"])
def test_numbers_are_compared_as_numbers_and_words_without_punctuation(listed, right):
    both_ways = [each for pair in pairs(listed) for each in (pair, pair[::-1])]
    assert [pair for pair in both_ways if Question("", "", "Q?", pair[0], ()).accepts(pair[1]) != right] == []


@pytest.mark.parametrize(
    ("answer", "given", "right"),
    [
        ("(Nicolaus) Copernicus", "copernicus", True),
        ("Mercury (Hg)", "mercury", True),
        ("Mercury", "Mercury (or Venus)", False),
        ("2 (x + 1)", "2", False),
        ("What is the Nile?", "nile", True),
        ("Who was (Marie) Curie?", "Who Is Curie", True),
        ("What is 7?", "seven", True),
        ("What is the Nile?", "What is", False),
        ("What Is Love", "love", False),
        ("X-15", "x 15", True),
    ],
)
def test_an_aside_may_be_left_out_but_not_added(answer, given, right):
    assert Question("", "", "Q?", answer, ()).accepts(given) == right
