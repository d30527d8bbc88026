"""Every kind of model. A new one is a module with a `FAMILY`, and an entry here."""

from ebbtide.models import mlr, rpl, strength
from ebbtide.models.adaptive import model as adaptive

FAMILIES = {family.name: family for family in (adaptive.FAMILY, rpl.FAMILY, mlr.FAMILY, strength.FAMILY)}

DEFAULT = "adaptive"
