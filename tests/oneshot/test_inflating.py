"""Small files that unpack to far more than the limit."""

import io
import json
import struct
import subprocess
import sys
import zipfile

import numpy
import pyarrow
import pyarrow.parquet
import pytest

from tests.oneshot.test_formats import edited, saved, workbook

MIB = 1 << 20
# The uploader's own process gets less than most of these files unpack to. It hands the cap on to the reader's.
UNDER_A_CAP = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
from oneshot.datasets.reader import read_dataset
from oneshot.datasets.problems import DatasetError
outcomes = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        outcomes[path.name] = f"gave {len(read_dataset(path.open('rb'), format=path.suffix[1:]).rows)} rows"
    except DatasetError as error:
        outcomes[path.name] = str(error)
print(json.dumps(outcomes))
"""


def parquet(rows, **columns):
    table = pyarrow.table({"user_input": ["q"] * rows, "response": ["a"] * rows, **columns})
    options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
    return saved(lambda file: pyarrow.parquet.write_table(table, file, **options))


def with_small_sizes_in_its_footer(content):
    def as_thrift(number, length):
        groups = [(2 * number >> 7 * index) & 0x7F for index in range(length)]
        return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])

    group = pyarrow.parquet.ParquetFile(io.BytesIO(content)).metadata.row_group(0)
    start = -8 - int.from_bytes(content[-8:-4], "little")
    footer = content[start:]
    for size in (group.total_byte_size, group.column(2).total_uncompressed_size):
        footer = footer.replace(as_thrift(size, 4), as_thrift(1000, 4))
    lying = content[:start] + footer
    assert pyarrow.parquet.ParquetFile(io.BytesIO(lying)).metadata.row_group(0).total_byte_size == 1000
    return lying


def with_small_sizes_in_its_directory(content):
    largest = max(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
    return content.replace(struct.pack("<I", largest), struct.pack("<I", 1000))


def with_one_shared_string(rows, text):
    content = saved(workbook(Sheet=[["user_input", "response"], *[["q", 0]] * rows]).save)
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/shared.xml" ContentType="{kind}"/></Types>'.encode()
    file = io.BytesIO(edited(content, {b't="n"': b't="s"', b"</Types>": listed}))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        namespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
        archive.writestr("xl/shared.xml", f'<sst xmlns="{namespace}"><si><t>{text}</t></si></sst>')
    return file.getvalue()


def files():
    """Each with what reading it must say."""
    inflates = "unpacks to more than 50 MiB"
    small = saved(workbook(Sheet=[["user_input", "response"], ["q", "TEXT"]]).save)
    long_cell = edited(small, {b"TEXT": b"x" * 51 * MIB})
    far_cells = b"".join(b'<row r="%d"><c r="XFD%d"/></row>' % (row, row) for row in range(3, 1000))
    repeated = pyarrow.DictionaryArray.from_arrays([0] * 4000, ["x" * 30 * MIB])
    zeros = pyarrow.ListArray.from_arrays([0, 6_000_000], numpy.zeros(6_000_000, "int8"))
    return {
        "lying.xlsx": (with_small_sizes_in_its_directory(long_cell), "cannot be read"),
        "long.xlsx": (long_cell, inflates),
        "shared.xlsx": (with_one_shared_string(1000, "x" * MIB), inflates),
        "far.xlsx": (edited(small, {b"</sheetData>": far_cells + b"</sheetData>"}), "far outside"),
        "dimension.xlsx": (edited(small, {b"A1:B2": b"A1:XFD1048576"}), "gave 1 rows"),
        "dictionary.parquet": (parquet(4000, extra=repeated), inflates),
        "runs.parquet": (parquet(1, extra=zeros), "5,000,000"),
        "lying.parquet": (with_small_sizes_in_its_footer(parquet(1, extra=["x" * 51 * MIB])), inflates),
        "full.parquet": (parquet(4000, extra=["x" * 12_000] * 4000), "gave 4000 rows"),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_files_that_inflate_are_refused_under_a_memory_cap(tmp_path):
    made = files()
    (folder := tmp_path / "inflating").mkdir()
    for name, (content, _) in made.items():
        assert len(content) < MIB
        (folder / name).write_bytes(content)

    child = subprocess.run([sys.executable, "-c", UNDER_A_CAP, folder], capture_output=True, text=True)

    assert child.returncode == 0, child.stderr
    outcomes = json.loads(child.stdout)
    assert {name: outcomes[name] for name, (_, expected) in made.items() if expected not in outcomes[name]} == {}
