"""Works out how delimited text is written: its encoding, separator and usual width."""

import codecs
import re
from collections import Counter

from riskbench.data.parsing import Parsed, parsed
from riskbench.errors import UserError

HEAD = 200_000  # Bytes that show a file's dialect.
QUOTED = rb'("[^"]*")'


def as_utf8(data: bytes, encoding: str | None, name: str) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).encode(errors="replace")
        except (LookupError, UnicodeError):
            raise UserError(f'{name} cannot be read with source.encoding "{encoding}".') from None
    from charset_normalizer import from_bytes

    # Scoring a table as prose garbles valid UTF-8, so next to nothing is sampled for scoring.
    best = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if best is None or "\0" in (text := str(best))[:1000]:
        raise UserError(
            f"{name} is not a workbook, a Parquet file or text in UTF-8, UTF-16 or Windows-1252. "
            "For another code page, set source.encoding."
        )
    return data if best.encoding == "utf_8" else text.encode(errors="replace")


def split(data: bytes, separator: str | None) -> Parsed:
    """`data` is UTF-8."""
    data = data.removeprefix(codecs.BOM_UTF8) or b"\n"
    if declared := re.match(rb'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', data, re.IGNORECASE):
        data, separator = data[declared.end() :], separator or declared[1].decode()
    head = re.sub(QUOTED, b"x", data[:HEAD]).decode(errors="replace").splitlines()[:500]
    separator = separator or _separator(head)
    if separator == " ":
        data = re.sub(rb"(?m)^[ \t]+", b"", data)
        return split(re.sub(QUOTED + rb"|[ \t]+", lambda found: found[1] or b"\t", data), "\t")
    mark = separator.encode()
    if mark + b' "' in data[:HEAD]:  # A quote opens a cell only as its first character.
        data = re.sub(QUOTED + rb'|(%s) +(?=")' % re.escape(mark), rb"\1\2", data)
    width = Counter(line.count(separator) + 1 for line in head if line.strip()).most_common(1)
    return parsed(data, separator, width[0][0] if width else 1)


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines. A comma may be part of a number, so it comes last."""
    lines = [line for line in lines if line.strip()]
    used = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    most = max(used.values())
    if len(everywhere := [mark for mark in used if used[mark] == len(lines)]) == 1:
        header = lines[0].count(everywhere[0])
        if all(line.count(everywhere[0]) == header for line in lines[:-1]):
            return everywhere[0]  # Even if each row holds a level such as "wind;hail".
    if most > len(lines) / 3:
        return next(mark for mark, count in used.items() if count >= 0.85 * most)
    return " " if sum(len(line.split()) > 1 for line in lines) > len(lines) / 2 else ","
