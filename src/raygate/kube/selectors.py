"""Label selectors, applied here to objects that were already read."""

from raygate.kube.objects import Object


def selects(selector: Object | None, one: Object) -> bool:
    """An empty selector takes everything, and an absent one nothing."""
    labels = one["metadata"].get("labels") or {}

    def holds(term: Object) -> bool:
        present = term["key"] in labels
        listed = present and labels[term["key"]] in (term.get("values") or [])
        return {"In": listed, "NotIn": not listed, "Exists": present}.get(term["operator"], not present)

    return (
        selector is not None
        and (selector.get("matchLabels") or {}).items() <= labels.items()
        and all(map(holds, selector.get("matchExpressions") or []))
    )


def as_text(selector: Object | None) -> str:
    """In the syntax that the API and kubectl take."""
    forms = {"In": "{} in ({})", "NotIn": "{} notin ({})", "Exists": "{}", "DoesNotExist": "!{}"}
    terms = [f"{key}={value}" for key, value in ((selector or {}).get("matchLabels") or {}).items()]
    for term in (selector or {}).get("matchExpressions") or []:
        terms.append(forms[term["operator"]].format(term["key"], ",".join(term.get("values") or [])))
    return ",".join(terms)
