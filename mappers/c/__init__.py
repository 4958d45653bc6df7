"""The mapper for C, C++ and CUDA."""

from pathlib import Path

from clawsweep.mapping.languages import Language

HERE = Path(__file__).parent
_CPP = (HERE / "cpp.scm", HERE / "symbols.scm")
# The C++ grammar also reads C headers, even those that use `new` or `class` as a name.
_CPP_SUFFIXES = (".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".inl", ".ipp")
LANGUAGES = (
    Language("c", "c", (".c",), "c", (HERE / "symbols.scm",), "amount"),
    Language("cpp", "cpp", _CPP_SUFFIXES, "c", _CPP, "amount"),
    Language("cuda", "cuda", (".cu", ".cuh"), "c", _CPP, "amount"),
)
