"""Every kind of model. A new one is a module with a `FAMILY`, and an entry here."""

from ebbtide.models import mlr, rpl, strength

FAMILIES = {family.name: family for family in (rpl.FAMILY, mlr.FAMILY, strength.FAMILY)}

DEFAULT = "rpl"
