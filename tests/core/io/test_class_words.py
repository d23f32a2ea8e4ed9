"""Classes and their descriptions are read as written, for `start` and for a data set alike."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from bzsl_core import InputError, load_dataset
from bzsl_core.io import OptionError, limits, names_among, read_classes
from bzsl_core.io.errors import role_error
from tests.stand_in import use_stand_in, write_table

ONE = {
    "queue A": "The customer wants the money back.",
    "queue B": "A delivery has gone missing again.",
    "queue C": "The goods are damaged, or broken.",
}
SEVERAL = {name: [text, f"Said in other words, {name[-1]}"] for name, text in ONE.items()}
SEVERAL["queue C"].pop()
ROWS = [[name, text] for name, texts in SEVERAL.items() for text in texts]


def table(*header, rows=None):
    rows = list(rows or ONE.items())

    def write(path):
        if path.suffix == ".xlsx":
            pd.DataFrame(rows, columns=header).to_excel(path, index=False)
        else:
            write_table(path, [header, *rows] if header else rows)

    return write


def as_json(value):
    return lambda path: path.write_text(json.dumps(value, indent=1))


def records(classes):
    return as_json([{"name": name, "description": text} for name, text in classes.items()])


FILES = {
    "class.csv": (ONE, table("class", "description")),
    "name.csv": (ONE, table("name", "description")),
    "other.csv": (ONE, table("Queue", "Description")),
    "meaning.xlsx": (ONE, table("Name", "Meaning")),
    "turned.csv": (ONE, table("description", "intent", rows=[r[::-1] for r in ONE.items()])),
    "bare.csv": (ONE, table()),
    "index.csv": (ONE, lambda p: pd.DataFrame(ONE.items(), columns=["name", "desc"]).to_csv(p)),
    "object.json": (ONE, as_json(ONE)),
    "classes.json": (ONE, as_json(ONE)),
    "nested.json": (ONE, as_json({name: {"description": text} for name, text in ONE.items()})),
    "columns.json": (ONE, as_json({"name": [*ONE], "description": [*ONE.values()]})),
    "wrapped.json": (ONE, as_json({"classes": ONE})),
    "pandas.json": (ONE, pd.DataFrame(ONE.items(), columns=["name", "description"]).to_json),
    "classes.txt": (ONE, table("name", "description")),
    "records.json": (ONE, records(ONE)),
    "lists.json": (SEVERAL, as_json(SEVERAL)),
    "listed.json": (SEVERAL, records(SEVERAL)),
    "rows.csv": (SEVERAL, table("class", "description", rows=ROWS)),
    "classes.csv": (SEVERAL, table("name", "description", rows=ROWS)),
    "numbered.csv": (
        SEVERAL,
        table(
            "class", "description_1", "Description 2", rows=[[n, *t] for n, t in SEVERAL.items()]
        ),
    ),
}


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    return use_stand_in(monkeypatch, tmp_path)


@pytest.fixture
def given(tmp_path):
    rows = [[name, f"{text} {n}"] for name, text in ONE.items() for n in range(6)]
    write_table(tmp_path / "pile.csv", [["text"], *([text] for _, text in rows)])
    return write_table(tmp_path / "given/tickets.csv", [["class", "text"], *rows]).parent


def as_read(classes):
    return {
        name: text if isinstance(text, str) else "\n".join(text) for name, text in classes.items()
    }


def suggested(error):
    """The role that a question's message offers, as a shell would pass it on."""
    return [shlex.split(error.flag)[1]]


@pytest.mark.parametrize("file", FILES)
def test_descriptions_in_any_form(given, file):
    classes, write = FILES[file]
    write(given / file)
    expected = as_read(classes)
    assert read_classes(given / file).descriptions == expected
    assert read_classes(classes).descriptions == expected
    for data in (load_dataset(given / "tickets.csv", attributes=given / file), load_dataset(given)):
        assert dict(zip(data.class_names, data.descriptions, strict=True)) == expected
        assert data.attribute_name == "descriptions"


def test_start_places_a_class_by_its_description(given, tmp_path, bzsl):
    table("name", "description")(names := tmp_path / "classes.csv")
    bzsl("start", names, tmp_path / "pile.csv", "--save", tmp_path / "m.npz")
    assert "3 classes, 3 with descriptions: 'queue A', 'queue B', 'queue C'" in bzsl.err
    answers = bzsl("predict", tmp_path / "m.npz", tmp_path / "pile.csv").splitlines()
    found = [line.split(",")[1] for line in answers if ",queue" in line]
    assert found == [name for name in ONE for _ in range(6)]


def test_a_file_of_descriptions_replaces_the_data_sets_own_and_a_second_stays_apart(
    given, tmp_path
):
    table("class", "description", rows=[[name, "old words"] for name in ONE])(
        given / "attributes.csv"
    )
    as_json(ONE)(first := tmp_path / "first.json")
    as_json(SEVERAL)(second := tmp_path / "second.json")
    data = load_dataset(given, attributes=[first, second, "names"])
    assert data.descriptions == tuple(ONE.values())
    assert data.other_attributes["second"].equals(load_dataset(given, attributes=second).attributes)
    assert load_dataset(given, attributes=["names", first]).attribute_name == "names"
    with pytest.raises(InputError, match="'nonsense' is neither a file nor side information"):
        load_dataset(given, attributes=[first, "nonsense"])


@pytest.mark.parametrize(
    "names",
    [
        ["2 factor login", "24 hour support", "3 day delivery"],
        ["card_arrival", "002.lost+found", "LostParcel"],
        ['pizza 12"', "tench, Tinca tinca", "label"],
        ["returns, refunds", "box", "label, sticker", "bag"],
    ],
)
@pytest.mark.parametrize("suffix", ["txt", "csv", "json", "xlsx"])
def test_a_list_is_taken_as_typed(tmp_path, names, suffix):
    path = tmp_path / f"names.{suffix}"
    {
        "txt": lambda: path.write_text("\n".join(names)),
        "csv": lambda: write_table(path, [[name] for name in names]),
        "json": lambda: path.write_text(json.dumps(names)),
        "xlsx": lambda: pd.Series(names).to_excel(path, header=False, index=False),
    }[suffix]()
    assert list(read_classes(path).descriptions) == names


@pytest.mark.parametrize(
    ("text", "part", "answers"),
    [
        ("label\nbox\nbag", "first row", {"values": "label|box|bag", "header": "box|bag"}),
        ("My list\n\nbox\nbag", "first row", {"values": "My list|box|bag", "header": "box|bag"}),
        ("1 day\n7 days", "numbers", {"name": "1 day|7 days", "id": "day|days"}),
        ("1. crane\n2. crane", "numbers", {"id": "crane (1)|crane (2)"}),
    ],
)
def test_a_list_that_may_be_headed_or_numbered_is_a_question(given, bzsl, text, part, answers):
    (path := given / "names.txt").write_text(text)
    with pytest.raises(OptionError, match=f"names.txt:{part}=") as caught:
        read_classes(path)
    for role, expected in answers.items():
        found = read_classes(path, {f"names.txt:{part}": role, "body": "text"})
        assert ("|".join(found.descriptions), found.other_roles) == (expected, (("body", "text"),))
    flag = shlex.split(caught.value.flag)
    bzsl("start", path, given.parent / "pile.csv", "--save", given / "m.npz", *flag)


def test_a_column_of_names_may_have_a_title_but_no_fence(tmp_path):
    (path := tmp_path / "names.csv").write_text('Our queues\n\nClass\n"box, large"\nbag')
    assert list(read_classes(path).descriptions) == ["box, large", "bag"]
    path.write_text("```csv\nclass\nbox\nbag\n```")
    with pytest.raises(InputError, match="fenced as Markdown"):
        read_classes(path)


def test_names_above_one_that_looks_like_a_header_are_kept(tmp_path):
    (path := tmp_path / "names.csv").write_text("photo\nvideo\ntext\nsound")
    with pytest.raises(OptionError) as caught:
        read_classes(path)
    found = read_classes(path, suggested(caught.value))
    assert list(found.descriptions) == ["photo", "video", "text", "sound"]


def test_each_file_of_start_gets_the_role_that_its_refusal_suggests(given, bzsl):
    (names := given / "names.txt").write_text("\n".join(["label", *ONE]))
    pile = write_table(given / "pile.csv", [[f"my box {n} is gone"] for n in range(12)])
    rows = [[name, text, f"we will look into {name}"] for name, text in ONE.items()]
    labels = write_table(given / "labelled.csv", [["class", "said", "replied"], *rows])
    words = ["start", names, pile, "--labels", labels, "--save", given / "m.npz"]
    for file in ("names.txt", "pile.csv", "labelled.csv"):
        flag = shlex.split(re.search(r"\((--role .*)\)", bzsl.error(*words))[1])
        assert flag[1].startswith(f"{file}:")
        words += flag
    bzsl(*words)
    assert "4 class names and 12 unlabelled examples" in bzsl.err


@pytest.mark.parametrize("name", ["wing length", "cost in $US", 'width "', "a(b)", "o'clock"])
def test_a_shell_passes_on_a_suggested_role_whole(name):
    flag = role_error("Say which", name, "ignored").flag
    assert shlex.split(flag) == ["--role", f"{name}=ignored"]
    assert "$" not in name or flag.endswith("'")


def test_in_a_data_set_the_labels_show_whether_a_list_is_numbered(tmp_path):
    names = ["1 day", "2 days", "3 days"]
    (tmp_path / "classes.txt").write_text("\n".join(names))
    for labels, expected in ((names, names), ([1, 2, 3], ["day", "days (2)", "days (3)"])):
        rows = [[label, f"wait {label} {n}"] for label in labels for n in range(4)]
        write_table(tmp_path / "tickets.csv", [["class", "text"], *rows])
        source = [tmp_path / "tickets.csv", tmp_path / "classes.txt"]
        assert list(load_dataset(source).class_names) == expected


def test_none_of_these_and_too_many_names_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="has a class 'none of these'"):
        read_classes(["cat", "None_of_these"])
    monkeypatch.setattr(limits, "MAX_CLASSES", 2)
    (tmp_path / "names.txt").write_text("cat\ndog\nowl")
    with pytest.raises(InputError, match="more than 2 classes"):
        read_classes(tmp_path / "names.txt")


def test_start_refuses_too_many_texts_before_encoding(given, bzsl, monkeypatch, stand_in):
    monkeypatch.setattr(limits, "MAX_TEXTS", 17)
    as_json(ONE)(given / "c.json")
    said = bzsl.error(
        "start", given / "c.json", given.parent / "pile.csv", "--save", given / "m.npz"
    )
    assert ("more than 17 texts" in said, stand_in.encoded) == (True, [])


CRANES = {"134": "crane", "517": "crane", "7": "hen", "8": "owl"}
APART = ["crane (134)", "crane (517)", "hen", "owl"]


def test_two_codes_with_one_name_are_two_classes_in_a_list(tmp_path):
    as_json(CRANES)(tmp_path / "a.json")
    table("label", "name", rows=CRANES.items())(tmp_path / "b.csv")
    for file in ("a.json", "b.csv"):
        assert list(read_classes(tmp_path / file).descriptions) == APART
    rows = [[code, name, f"the {name} of {code}"] for code, name in CRANES.items()]
    table("id", "name", "description", rows=rows)(path := tmp_path / "c.csv")
    with pytest.raises(OptionError, match="share a name") as caught:
        read_classes(path)
    assert list(read_classes(path, suggested(caught.value)).descriptions) == APART
    assert len(read_classes(path, {"c.csv:id": "ignored"}).descriptions) == 3


@pytest.mark.parametrize("where", ["beside the code", "in a table"])
def test_two_codes_with_one_name_are_two_classes_in_a_data_set(tmp_path, where):
    rows = [[code, name, f"a {name} {code} {n}"] for code, name in CRANES.items() for n in range(5)]
    samples = pd.DataFrame(rows, columns=["label", "label_text", "text"])
    if where == "in a table":
        rows = [[code, name, f"one {name}"] for code, name in CRANES.items()]
        table("id", "class", "description", rows=rows)(tmp_path / "attributes.csv")
        del samples["label_text"]
    samples.to_csv(tmp_path / "samples.csv", index=False)
    data = load_dataset(tmp_path / "samples.csv")
    assert list(data.class_names) == APART
    np.testing.assert_array_equal(data.labels, np.repeat(range(4), 5))


def test_the_list_of_classes_is_told_from_the_examples_by_content(given, bzsl):
    pile = (given.parent / "pile.csv").rename(given / "unlabelled.csv")
    as_json({name: text * 30 for name, text in ONE.items()})(names := given / "queues.json")
    assert names_among([pile, names]) == names
    shown = bzsl("roles", names, pile).split()
    assert shown[shown.index("queues.json") + 1] == "class-names"
    assert shown[shown.index("unlabelled.csv:text") + 1] == "text"
    assert "class-names" in bzsl("roles", names)
    assert "unlabelled.csv:text" in bzsl("roles", pile)
