"""What a column's name suggests that it holds."""

import re

IDENTIFIER = (
    r"^id( \w+|pol\w*|x)?$|\b(id|key|ref|reference|uuid)$|^(policy|contract|police|customer|client|row|index)$"
    r"|^(pol\w*|contract|customer|client|claim|record|row) ?(no|nr|num|number|id)$|^unnamed|^column a$"
)
POLICY = r"pol|contract|customer|client|^id$"
CODE = r"\b(code|zip|postcode|zipcode|state|region|territory|department|district|id)$"
EXPOSURE = r"^(earned |policy )?expo|\bexposure$|^(car|policy|vehicle|person) years$|^duration$"
PREMIUM = r"prem|\bprime\b|prämie|\b[gn][we]p\b"
CLAIMS = (
    r"claim|\bclm|loss|sinistre|schaden|incurred|\bpaid\b|indemn|\bcost\b|\bcharges?\b|severity"
)
COUNT = r"\b(n|nb|no|num|number|count|counts|cnt|freq|frequency|anzahl|nombre)\b|^n(um|b)?claims?|^claims$"
AMOUNT = r"amount|\bamt\b|total|cost|loss|incurred|paid|indemn|size|montant"
# Known before the period starts, however much they sound like outcomes.
BEFOREHAND = r"prior|previous|\bprev\b|past|last|hist|expected|probab|free|bonus|\bncd\b|\bold|predict|no claims? |years|since|initial|estimat|\blag"


def words(name: str) -> str:
    """ "ClaimNb" and "claim_nb" both give "claim nb"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def suggests(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, words(name)))


def sounds_like_outcome(name: str) -> bool:
    return suggests(name, CLAIMS) and not suggests(name, f"{BEFOREHAND}|{PREMIUM}")
