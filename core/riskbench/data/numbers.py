"""Numbers as people write them: 1,234.5, 1 234,5 €, (103), 12% and 7-."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskbench.arrays import Bools, Floats
from riskbench.data.cells import Cells
from riskbench.data.texts import LETTER, Texts, matches, parts, raw_bytes

CURRENCY = (
    r"(?:US|AU?|CA?|NZ|HK|S|R)?[$¢£¥₠-₿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|ZAR"
    r"|INR|CNY|BRL|MXN|SGD|HKD|kr\.?|zł|Kč|Rs\.?"
)
DRESSED = (
    rf"(?P<open>\(?) ?(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>[-(]?) ?"
    r"(?P<body>[\d.,](?:[\d.,' ]*\d)?\.?(?:e[-+]?\d+)?|-)(?P<shut>\)?)"
    rf"(?: ?(?P<after>%|{CURRENCY})| (?P<unit>{LETTER}(?:{LETTER}|[/.])*[23]?))? ?(?P<close>[-)]?)"
)
BODY = (
    r"(?:(?:\d+|[1-9]\d{0,2}(?:[G' ]\d{3})+|[1-9]\d?(?:G\d\d)+G\d{3})(?:D\d*)?|D\d+)(?:e[-+]?\d+)?"
)
MARKS = {"point": (r"\.", ","), "comma": (",", r"\.")}  # Decimal, then thousands.


@dataclass(frozen=True)
class Readings:
    """Each distinct text as a number under either decimal mark; NaN where it is not one."""

    point: Floats
    comma: Floats
    implied: str = ""  # The mark that the spellings imply, where both readings work.
    unit: str = ""
    percent: Bools | None = None

    @property
    def either(self) -> Bools:
        return np.asarray(~np.isnan(self.point) | ~np.isnan(self.comma))

    @property
    def differ(self) -> Bools:
        return np.asarray(np.abs(self.point - self.comma) > 0)

    @property
    def mark(self) -> str:
        """The decimal mark that these texts prove, if they do."""
        lead = np.count_nonzero(np.isnan(self.comma)) - np.count_nonzero(np.isnan(self.point))
        return "point" if lead > 0 else "comma" if lead < 0 else self.implied

    def under(self, mark: str) -> Floats:
        return self.comma if mark == "comma" else self.point


def read_numbers(cells: Cells, blank: Bools | None = None) -> Readings:
    """`blank` marks the texts that stand for no value, where the cells make up one column."""
    texts = (
        pc.if_else(blank, None, cells.texts) if blank is not None and blank.any() else cells.texts
    )
    if np.isnan(cells.exact).all():
        readings = _plain(texts) or _dressed(texts.fill_null(""))
    else:
        readings = _beside_stored(texts, cells.exact)
    point, comma = readings.point, readings.comma
    point[np.isinf(point)] = comma[np.isinf(comma)] = np.nan
    if blank is not None and readings.percent is not None and readings.percent.any():
        odd = _off_scale(np.fmin(point, comma), readings.percent)
        point[odd] = comma[odd] = np.nan
    return readings


def _beside_stored(texts: Texts, exact: Floats) -> Readings:
    """Only the cells that a workbook holds as text need reading."""
    point, comma, percent = exact.copy(), exact.copy(), np.zeros(len(exact), dtype=bool)
    worded = np.isnan(exact) & texts.is_valid().to_numpy(zero_copy_only=False)
    if not worded.any():
        return Readings(point, comma)
    read = _dressed(texts.filter(worded))
    point[worded], comma[worded], percent[worded] = read.point, read.comma, read.percent
    return Readings(point, comma, read.implied, read.unit, percent)


def _off_scale(values: Floats, percent: Bools) -> Bools:
    """Where 15% stands beside 20, rather than 0.2, the rarer kind cannot be trusted."""
    large = ~percent & (np.abs(values) > max(1, 3 * np.abs(np.nan_to_num(values[percent])).max()))
    return large if large.sum() < percent.sum() else percent


def _floats(texts: Texts) -> Floats:
    return np.asarray(texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True))


def _plain(texts: Texts) -> Readings | None:
    """The quick way, for texts that a program wrote and that need no thought."""
    try:
        values = _floats(texts)
    except pa.ArrowInvalid:
        return None
    pointed = _pointed(texts, values)
    first = texts.take(np.flatnonzero(pointed)[:1000])
    if len(first) and matches(first, r"[-+]?[1-9]\d{0,2}\.\d{3}").all():
        return None
    return Readings(values, np.where(pointed, np.nan, values))


def _pointed(texts: Texts, values: Floats) -> Bools:
    """Which plain numbers are written with a point. Barring exponents, every fraction is."""
    if ord(".") not in (raw := raw_bytes(texts)):
        return np.zeros(len(values), dtype=bool)
    exponents = raw.max() > ord("9")
    pointed = (np.floor(values) < values) & (not exponents)
    found = pc.match_substring(texts.filter(~pointed), ".").fill_null(False)
    pointed[~pointed] = found.to_numpy(zero_copy_only=False)
    return np.asarray(pointed)


def _dressed(texts: Texts) -> Readings:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
        texts = pc.replace_substring_regex(texts, "[−–—]", "-")
        texts = pc.replace_substring(texts, "’", "'")
    part = parts(pc.replace_substring_regex(texts, r"^'|^=\x22|\x22$|( ) +", r"\1"), DRESSED)
    body = part["body"]
    signs = _joined(*(part[name] for name in ("open", "sign", "inner", "shut", "close")))
    scale = np.where(matches(signs, r"\+?"), 1.0, np.where(matches(signs, r"-|\(\)"), -1, np.nan))
    units = _joined(part["before"], part["after"], part["unit"])
    unit, odd = _unit(pc.utf8_lower(units), ~matches(body, ""), ~matches(part["unit"], ""))
    scale[odd] = np.nan
    percent = matches(part["after"], "%")
    nil = matches(body, "-") & ~matches(units, "")  # Accounting format writes zero as "$ -".

    def under(decimal: str, thousands: str) -> Floats:
        valid = matches(body, BODY.replace("D", decimal).replace("G", thousands))
        digits = pc.replace_substring_regex(body, f"[{thousands}' ]", "")
        digits = pc.if_else(valid, pc.replace_substring(digits, ",", "."), None)
        values = _floats(digits) * scale
        return np.where(nil, 0.0, np.where(percent, values / 100, values))

    return Readings(under(*MARKS["point"]), under(*MARKS["comma"]), _implied(body), unit, percent)


def _joined(*columns: Texts) -> Texts:
    return pc.binary_join_element_wise(*columns, pa.scalar("", columns[0].type))


def _unit(units: Texts, numeric: Bools, worded: Bools) -> tuple[str, Bools]:
    """The column's unit, and the texts at odds with it. A word counts only if most carry it."""
    named = numeric & ~matches(units, "")
    if not named.any():
        return "", named
    tally = pc.value_counts(units.filter(named)).to_pylist()
    unit = max(tally, key=lambda entry: entry["counts"])["values"]
    same = np.asarray(pc.equal(units, unit).to_numpy(zero_copy_only=False))
    if worded[same].any() and same.sum() < 0.9 * numeric.sum():
        return "", named
    return (unit if worded[same].any() else ""), named & ~same


def _implied(body: Texts) -> str:
    """3,410 beside 106 has a thousands mark: a format that pads decimals would write 106,000."""
    if matches(body, r"[1-9]\d{0,2}").any() and not matches(body, r"\d{4,}").any():
        for mark, (_, thousands) in MARKS.items():
            if matches(body, rf"[1-9]\d{{0,2}}{thousands}\d\d0").any():
                return mark
    return ""
