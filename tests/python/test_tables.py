"""Tables as people save them give the clean table's numbers, or a message that says why not."""

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from bayeschaos._io.tables import read_table
from bayeschaos.cli import main

NAMES = ["load", "span length", "stress"]
VALUES = [[1250.5, 0.25, -3e-05], [980, 1.5, np.nan], [1100.25, 2, 4]]
CLEAN = "load,span length,stress\n1250.5,0.25,-3e-05\n980,1.5,\n1100.25,2,4\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content, names=NAMES, **options):
    path = tmp_path / "runs.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, names, **options)


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": SEMICOLONS,
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "aligned": "# load  span_length stress\n 1250.5  0.25 -3D-05\n  980  1.5  NaN\n 1100.25 2 4\n",
    "spaces after commas": CLEAN.replace(",", ", "),
    "case and units": CLEAN.replace("load,span length,stress", "LOAD [N],Span_Length (m), Stress"),
    "title": 'Beam study; load case "A, 2026\n\n' + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "spreadsheet error": CLEAN.replace("1.5,", "1.5,#DIV/0!"),
    "line break in a heading": CLEAN.replace("load,", '"load\n(N)",'),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "units row": CLEAN.replace("stress\n", "stress\nN,m,MPa\n"),
    "comment": CLEAN + "# 1,1,1\nend of file\n",
    "header again": CLEAN.replace("980", "load,span length,stress\n980"),
    "index column": ",load,span length,stress\n0,1250.5,0.25,-3e-05\n1,980,1.5,\n2,1100.25,2,4",
    "other order": (
        'note,stress,load,span length\n"a,\nb",-3e-5,1250.5,.25\nc,#N/A,980,1.5\n,4,1100.25,2'
    ),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "thousands": SEMICOLONS.replace("1250", "1.250").replace("1100", "1\u202f100"),
    "windows-1252": CLEAN.replace("load", "load [\xb5N]").encode("cp1252"),
    "utf-16": CLEAN.replace("load", "load [\xb5N]").replace(",", "\t").encode("utf-16"),
    "german tabs and thousands": SEMICOLONS.replace(";", "\t").replace("1250", "1.250"),
    **{
        mark: CLEAN.replace("1.5,", f"1.5,{mark}")
        for mark in ("#NV", "<NA>", "#WERT!", "#N/A", "#\xa1DIV/0!", "Err:502", "-1.#IND")
    },
    "typographic minus": CLEAN.replace("-3", "\u22123"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_saved_forms(tmp_path, content):
    assert_array_equal(read(tmp_path, content).values, VALUES)


def test_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    table = read(tmp_path, "title\n\n" + CLEAN.replace("980", "\nnote\n980"))
    assert (table.rows, table.skipped) == ([4, 7, 8], [6])


REFUSED = {
    "is empty": "\n",
    "no header row": "1,2,3\n4,5,6\n",
    "no runs": "load,span length,stress\n",
    r"no column is named 'stress' \(is it 'stres'": CLEAN.replace("stress", "stres"),
    "columns 1, 4 are all named 'load'": CLEAN.replace("stress", "stress,load"),
    "row 3, column 'stress': 'diverged' is not a number": CLEAN.replace("1.5,", "1.5,diverged"),
    "row 2, column 'span length': '25%'": CLEAN.replace("0.25,", "25%,"),
    "row 2 has 5 cells": CLEAN.replace(".", ","),
    "row 4 has 2 cells": CLEAN[:-3],
    "another decimal mark": SEMICOLONS.replace("1,5", "1.5"),
    "could be a decimal or thousands": "load;span length;stress\n1.250;2;3\n",
    "labelled 'Average'": "run,load,span length,stress\na,1,2,3\nb,3,4,5\nAverage,2,3,4\n",
    "labelled 'Std dev'": "run,load,span length,stress\nStd dev,1,1,1\na,1,2,3\n",
    "row 5 is a second header": CLEAN + "span length,load,stress\n1,2,3\n",
    "swallows the rows below": 'load,span length,stress,note\n1,2,3,"\n4,5,6,ok\n7,8,9,"\n',
    "'stress' has no values": "load,span length,stress\n1,2,\n",
    "check its quotes": CLEAN.replace("980", '"980'),
    "'1.250' could be a decimal or thousands": "load\tspan length\tstress\n1.250\t2\t3\n",
    "row 3 has 5 cells": "load,span length,stress,note\n1,2,3,\n1,2,5,3,\n4,5,6,\n",
    "row 2 has 4 cells": "load,span length,stress,\n1,2,5,3\n4,5,6\n",
    "row 3, column 'stress': '####'": CLEAN.replace("1.5,", "1.5,####"),
}


@pytest.mark.parametrize(("cause", "content"), REFUSED.items(), ids=REFUSED)
def test_refusals(tmp_path, cause, content):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(("mark", "value"), [(".", 1.25), (",", 1250)])
def test_the_decimal_mark_can_be_given(tmp_path, mark, value):
    assert (
        read(tmp_path, "load;span length;stress\n1.250;2;3\n", decimal=mark).values[0, 0] == value
    )


def test_names_that_differ_only_in_case_stay_apart(tmp_path):
    assert read(tmp_path, "t,T\n1,2\n", ["T", "t"]).values.tolist() == [[2, 1]]


def test_one_column_with_decimal_commas(tmp_path):
    assert read(tmp_path, "depth\n0,5\n12,25\n", ["depth"]).values.tolist() == [[0.5], [12.25]]


def test_patterns(tmp_path):
    assert read(tmp_path, "c0,c1,d,c2\n1,2,3,4\n", ["c0", "c*"]).names == ["c0", "c1", "c2"]


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "runs.xlsx"
    book.active.append(["notes only"])
    sheet = book.create_sheet("runs")
    for row in ([], ["Beam study"], NAMES, VALUES[0], [980, "1,5", "#DIV/0!"], [], VALUES[2]):
        sheet.append([None, *row] if row else row)
    book.save(path)
    assert_array_equal(read_table(path, NAMES).values, VALUES)
    assert read_table(path, NAMES).rows == [4, 5, 7]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(ValueError, match="choose one with --sheet"):
        read_table(path, NAMES)
    assert_array_equal(read_table(path, NAMES, sheet="runs").values, VALUES)
    path.write_text(CLEAN)
    with pytest.raises(ValueError, match="not a readable xlsx"):
        read_table(path, NAMES)


def test_a_spoilt_number_in_a_lone_column_is_no_remark(tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("area\nm2\n1.5\nsecond day\n2.5\n")
    assert read_table(path, ["area"]).values.tolist() == [[1.5], [2.5]]
    path.write_text("area\n1.5\nabout 2\n2.5\n")
    with pytest.raises(ValueError, match=r"row 3.*about 2"):
        read_table(path, ["area"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_names_survive_each_encoding(tmp_path, encoding):
    content = "H\xf6he [\xb5m];\u20ac\r\n1;2\r\n".encode(encoding)
    table = read(tmp_path, content, ["H\xf6he", "\u20ac"], units={"H\xf6he": "um"})
    assert table.values.tolist() == [[1, 2]]


def test_a_column_in_another_unit_is_refused(tmp_path):
    content = CLEAN.replace("load", "load [kN]")
    assert_array_equal(read(tmp_path, content, units={"load": "kN", "stress": "Pa"}).values, VALUES)
    with pytest.raises(ValueError, match="is in kN, but its law is in N"):
        read(tmp_path, content, units={"load": "N"})


def write_formulas(path, values):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "y", "other"])
        for row, value in enumerate(values, 1):
            sheet.write(row, 0, row - 1)
            sheet.write_formula(row, 1, f"=2*A{row + 1}", value=value)
            sheet.write_formula(row, 2, "=1")


def test_formulas_without_stored_values_are_refused(tmp_path):
    path, cause = tmp_path / "runs.xlsx", "row 2, column 'y' is a formula whose value is not stored"
    write_formulas(path, [0, 2, 4])
    assert read_table(path, ["a", "y"]).values.tolist() == [[0, 0], [1, 2], [2, 4]]
    write_formulas(path, [0, 0, 0])  # as XlsxWriter does by default
    with pytest.raises(ValueError, match=cause):
        read_table(path, ["a", "y"])
    book = openpyxl.Workbook()
    for row in ["a", "y"], [1, "=2*A2"], [2, 4]:
        book.active.append(row)
    book.save(path)
    with pytest.raises(ValueError, match=cause):
        read_table(path, ["a", "y"])


def test_rows_hidden_by_a_filter_are_named(tmp_path, capsys):
    book = openpyxl.Workbook()
    for row in ["a", "y"], *([k / 8, k * k] for k in range(8)):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.row_dimensions[7].hidden = True
    book.save(tmp_path / "runs.xlsx")
    (tmp_path / "in.toml").write_text('inputs.a = {distribution = "uniform", lower = 0, upper = 1}')
    files = [str(tmp_path / "runs.xlsx"), "--inputs", str(tmp_path / "in.toml")]
    assert main(["analyze", *files, "--output", "y"]) == 0
    out, err = capsys.readouterr()
    assert "y: 8 runs" in out
    assert "hidden or filtered rows are used like the others: 3, 7" in err


def test_ten_thousand_columns(tmp_path):
    rows = [["a", *(f"c{k}" for k in range(10_000))], [str(1 / 3)] * 10_001]
    table = read(tmp_path, "".join(",".join(row) + "\n" for row in rows), ["a", "c*"])
    assert_array_equal(table.values, np.full((1, 10_001), 1 / 3))
