"""The role of one column, read from a study and written to it."""

from collections.abc import Collection

from riskbench.errors import UserError
from riskbench.study import Study

SINGLE = {
    "target": "Target",
    "exposure": "Exposure",
    "counts": "Claim counts",
    "premium": "Premium",
    "group": "Group",
}
ROLES = {"feature": "Feature", "ignore": "Ignored"} | SINGLE


def role_label(study: Study, features: Collection[str] | None, name: str) -> str:
    """`features` are those of the checked book, if there is one."""
    roles = study.roles
    held = [label for role, label in SINGLE.items() if getattr(roles, role) == name]
    if name in (roles.features if features is None else features):
        held.append("Feature")
    if held:
        return " and ".join(held).capitalize()
    if any(name in (cover.amount, cover.counts) for cover in roles.covers):
        return "Cover"
    if name == study.validation.column and study.validation.method in ("column", "time"):
        return "Split"
    if name in roles.ignore or roles.features:
        return "Ignored"
    return "Feature" if features is None else "Left out"


def with_role(study: Study, features: Collection[str] | None, name: str, role: str) -> Study:
    roles = study.roles
    if name == roles.target and role != "target":
        raise UserError(f'A study needs a target. Make another column the target before "{name}".')
    values = {key: value for key, value in roles.changes().items() if value != name}
    listed = [other for other in roles.features if other != name]
    ignored = [other for other in roles.ignore if other != name]
    if role == "ignore":
        ignored.append(name)
    elif role != "feature":
        if role in values:  # The column that had this role must not slip in as a feature.
            ignored.append(values[role])
        values[role] = name
    elif roles.features:
        listed.append(name)
    elif role_label(study, features, name) == "Left out":  # Naming it overrules the checks.
        listed = [*(features or ()), name]
    if roles.features and not listed:
        raise UserError(f'"{name}" is the only feature. Make another column a feature first.')
    return study.edited(["roles"], values | {"features": listed, "ignore": ignored})
