"""One flavour of a Python model, as C++."""

from dataclasses import dataclass

from settled.cache import cache_folder
from settled.errors import SettledError
from settled.frontends.cpp.compiled import CppCode
from settled.frontends.python.translator.places import Place
from settled.frontends.python.translator.translation import Translation
from settled.hashing import hash_json


def _at(place: Place) -> str:
    return f"at {place}: `{place.text.strip()}`"


@dataclass(frozen=True)
class TranslatedCode(CppCode):
    translations: list[Translation]  # the point's own, and then each variant's

    front_end = "python"

    @property
    def engine_form(self) -> str:
        form = self.translations[0].form
        whole = len(self.translations) > 1 or self.declaration.sampler == "sobol"
        return "sample" if form == "split" and whole else form

    @property
    def uses_arena(self) -> bool:
        return any(each.uses_arena for each in self.translations)

    def compile_error(self, log: str, excerpt: str) -> SettledError:
        kept = cache_folder() / f"{hash_json(log)[:16]}.log"
        kept.write_text(log, "utf-8")
        return SettledError(
            f"the kernel of `{self.name}` cannot be built. The fault is the compiler's or "
            f"settled's, and not the model's; the details are in {kept}.",
            self.fallback,
        )

    def fault_text(self, variant: int, number: int, value: float) -> str:
        fault = self.translations[variant].faults[number]
        whole = value.is_integer() and abs(value) < 1e20
        text = fault.text.replace("{}", format(value, ".0f" if whole else ".9g"))
        return f"{text}, {_at(fault.place)}"

    def where_tallied(self, name: str) -> str:
        places = {at: None for each in self.translations for at in each.tally_places.get(name, ())}
        return ", " + " or ".join(map(_at, places))
