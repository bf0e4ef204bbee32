"""What a column's name suggests that it holds."""

import re

IDENTIFIER = (
    r"^id( \w+|pol\w*|x)?$|\b(id|key|ref|reference|uuid)$|^unnamed|^column a$"
    r"|^(policy|contract|police|customer|client|row|index)$"
    r"|^(pol\w*|contract|customer|client|claim|record|row) ?(no|nr|num|number|id)$"
)
POLICY = r"pol|contract|customer|client|^id$"
CODE = r"\b(code|zip|postcode|zipcode|state|region|territory|department|district|id)$"
DATE = r"\b(date|datum|dob|dt)\b|^(start|end|inception|expiry)$"
SPLIT = r"^(is |in )?(train(ing)?|test|holdout|split)( set| flag)?$"
EXPOSURE = r"^(earned |policy )?expo|\bexposure$|^(car|policy|vehicle|person) years$|^duration$"
PREMIUM = r"prem|\bprime\b|prämie|\b[gn][we]p\b"
CLAIMS = r"claim|\bclm|loss|sinistre|schaden|incurred|\bpaid\b|indemn|\bcost\b|\bcharges?$|severity"
COUNT = r"\b(n|nb|no|num|number|counts?|cnt|freq\w*|anzahl|nombre)\b|^(n|num|nb)?claims$"
AMOUNT = r"amount|\bamt\b|total|cost|loss|incurred|paid|indemn|size|montant"
# Known before the period starts, however much they sound like outcomes.
BEFOREHAND = (
    r"prior|\bprev|past|last|hist|expected|probab|free|bonus|\bncd\b|\bold|predict|initial|estimat"
    r"|no claims? |years|since|\blag|limit|deductible"
)


def folded(name: str) -> str:
    """A name without the case, spaces and underscores that people vary."""
    return re.sub(r"[\s_]+", "", name).casefold()


def words(name: str) -> str:
    """ "ClaimNb" and "claim_nb" both give "claim nb"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{3})", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def suggests(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, words(name)))


def sounds_like_outcome(name: str) -> bool:
    return suggests(name, CLAIMS) and not suggests(name, f"{BEFOREHAND}|{PREMIUM}")
