"""A posterior as one C99 file."""

import ctypes
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from bayeschaos._export import records
from bayeschaos._export.c_procedures import DUAL, DUAL_WORK, Procedures, declaration, type_of
from bayeschaos._export.describe import (
    buffer_sizes,
    kinds_of,
    numbers_in,
    predictor_of,
    with_members,
)
from bayeschaos._fit import Fit
from bayeschaos._io.files import write_file

_MOST_NUMBERS = 20_000_000
_MOST_SLOPES = 8  # in one pass
_STACK_NUMBERS = 8192
_RESERVED = re.compile(
    r"auto|break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if"
    r"|inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|switch|typedef"
    r"|union|unsigned|void|volatile|while|asm|typeof|bool|true|false|main|linux|unix|errno|assert"
    r"|signbit|fpclassify|math_errhandling|is(finite|inf|nan|normal|greater|less|unordered)\w*"
    r"|\w+_t|(bc|BC|FP|M|EXIT|HUGE|MATH|RAND|MB)_\w+|NAN|INFINITY|NULL"
)
_HEAD = """/* A model that bayeschaos made from {runs} runs. It needs only C99 and its library.
 *
 *   void {name}(const double *inputs, double *outputs);
 *   void {name}_gradient(const double *inputs, double *gradient);
 *   void {name}_std(const double *inputs, double *stds);
 *
 * They give the prediction at one point, its derivatives, and the standard deviation of its error.
 * The derivative of output k in input i is gradient[k * {inputs} + i]. Every result is NaN if an
 * input has a value that its law cannot take. Threads may call them at the same time.
 *
 * In Fortran:
 *
 *   interface
 *     subroutine {name}(inputs, outputs) bind(C, name="{name}")
 *       use iso_c_binding
 *       real(c_double), intent(in) :: inputs({inputs})
 *       real(c_double), intent(out) :: outputs({outputs})
 *     end subroutine
 *   end interface
 *
{legend}
 */
#include <math.h>
#include <stdlib.h>

#define BC_SLOPES {slopes}
typedef struct {{ double value; double slopes[BC_SLOPES]; }} bc_dual;"""
_PLAIN = """void {name}(const double *inputs, double *outputs) {{
  int k, known = 0;
  {memory}
  if ({ready}) {{
    const bc_Work w = {work};
    for (k = 0; k < {inputs}; ++k) w.x[k] = inputs[k];
    known = {admits}({model}, &w);
    if (known) {procedure}({model}, &w);
    for (k = 0; known && k < {outputs}; ++k) outputs[k] = w.{result};
  }}
  for (k = 0; !known && k < {outputs}; ++k) outputs[k] = NAN;{release}
}}"""
_GRADIENT = """void {name}(const double *inputs, double *gradient) {{
  int i, k, first, known = 0;
  {memory}
  for (first = 0; {ready} && first < {inputs}; first += BC_SLOPES) {{
    const bc_DualWork w = {work};
    for (i = 0; i < {inputs}; ++i) {{
      w.x[i].value = inputs[i];
      for (k = 0; k < BC_SLOPES; ++k) w.x[i].slopes[k] = i == first + k;
    }}
    known = {admits}({model}, &w);
    if (known) {procedure}({model}, &w);
    for (k = 0; known && k < {outputs}; ++k) {{
      for (i = first; i < first + BC_SLOPES && i < {inputs}; ++i)
        gradient[k * {inputs} + i] = w.{result}.slopes[i - first];
    }}
  }}
  for (k = 0; !known && k < {outputs} * {inputs}; ++k) gradient[k] = NAN;{release}
}}"""


def function_name(path: Path) -> str:
    """The file's own name, as far as C allows."""
    if path.suffix != ".c":
        raise ValueError(f"the model is exported as C, so name the file as in wing.c, not {path}")
    name = re.sub(r"[^A-Za-z0-9]+", "_", path.stem).strip("_")
    name = name if name[:1].isalpha() else f"model_{name}".strip("_")
    if _RESERVED.fullmatch(name) or hasattr(ctypes.CDLL(None), name):
        raise ValueError(
            f"the functions are named after the file, and C has another use for the name {name!r}; "
            f"call it {name}_model.c, for example"
        )
    if len(name) > 50:  # Fortran's limit, with the endings
        raise ValueError("the functions are named after the file; keep its name to 50 letters")
    return name


def write_c(posterior: Fit, path: Path) -> None:
    name, mean = function_name(path), predictor_of(posterior)
    if (numbers := numbers_in(mean)) > _MOST_NUMBERS:
        raise ValueError(
            f"the model has {numbers:,} numbers, and the limit is {_MOST_NUMBERS:,}; "
            "export it at fewer positions, with `at`"
        )
    predictor, data, code = with_members(mean, posterior), _Data(), Procedures()
    model, inputs, outputs = data.literal(predictor), len(mean.inputs), mean.outputs
    slopes = min(inputs, _MOST_SLOPES)

    def entry(ending: str, procedure: str, result: str, of: records.Predictor) -> str:
        dual = ending == "_gradient"
        kinds = [type_of(records.Predictor), DUAL_WORK if dual else type_of(records.Work)]
        return (_GRADIENT if dual else _PLAIN).format(
            name=name + ending,
            admits=code.instance("admits", kinds)[0],
            procedure=code.instance(procedure, kinds)[0],
            result=result,
            model=model,
            inputs=inputs,
            outputs=outputs,
            **_memory(of, DUAL if dual else "double", 1 + dual * slopes),
        )

    entries = [
        entry("", "values", "y[k]", mean),
        entry("_gradient", "values", "y[k]", mean),
        entry("_std", "spreads", "spread[3 * k]", predictor),
    ]
    sizes = {"inputs": inputs, "outputs": outputs, "slopes": slopes, "runs": len(posterior.y)}
    head = _HEAD.format(name=name, legend=_legend(posterior), **sizes)
    parts = [head, _types(), *code.texts.values(), "\n".join(data.lines), *entries]
    write_file(path, ("\n\n".join(parts) + "\n").encode("ascii"))


def _memory(predictor: records.Predictor, kind: str, width: int) -> dict[str, str]:
    """One block, on the stack unless it is large. No buffer is empty, or compilers would warn."""
    sizes = buffer_sizes(predictor)
    *starts, size = np.cumsum([0, *(sizes[each.name] + 1 for each in fields(records.Work)[1:])])
    work = f"{{{len(predictor.inputs)}, {', '.join(f'block + {start}' for start in starts)}}}"
    if size * width <= _STACK_NUMBERS:
        return {"work": work, "memory": f"{kind} block[{size}];", "ready": "1", "release": ""}
    memory = f"{kind} *block = ({kind} *)malloc({size} * sizeof({kind}));"
    return {"work": work, "memory": memory, "ready": "block", "release": "\n  free(block);"}


def _commented(text: str) -> str:
    """Nothing is left that could end a comment, open one, or make a trigraph."""
    plain = ascii(text)
    return re.sub(r"\*(?=/)|(?<=/)\*|\?(?=\?)", lambda found: f"\\x{ord(found[0]):02x}", plain)


def _legend(posterior: Fit) -> str:
    inputs, layout, lines = posterior.inputs, posterior._layout, []
    for k, (name, law) in enumerate(inputs.items()):
        lines.append(f"inputs[{k}]: {_commented(inputs._label(name))}")
        choices = [f"{j} for {_commented(each)}" for j, each in enumerate(law._core.categories)]
        lines += [f"    {each}" for each in choices or [_commented(repr(law))]]
    for name in layout.entries():
        if isinstance(span := layout.span(name), int):
            lines.append(f"outputs[{span}]: {_commented(posterior._label(span))}")
        else:
            lines.append(f"outputs[{span.start}] to [{span.stop - 1}]: {_commented(name)}")
    return "\n".join(f" * {line}" for line in lines)


def _types() -> str:
    lines = [
        "typedef struct { const double *at; int size; } bc_float_list;",
        "typedef struct { const int *at; int size; } bc_int_list;",
    ]
    for name, record in vars(records).items():
        if not is_dataclass(record):
            continue
        members = (declaration(type_of(kind), each) for each, kind in kinds_of(record).items())
        struct = "typedef struct {\n" + "".join(f"  {each};\n" for each in members) + "}"
        lines.append(f"{struct} bc_{name};")
        if record is records.Work:
            lines.append(f"{struct.replace('double', DUAL)} bc_DualWork;")
        else:
            lines.append(
                f"typedef struct {{ const bc_{name} *const *at; int size; }} bc_{name}_list;"
            )
    return "\n".join(lines)


class _Data:
    """Constants, each of which is defined once."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[Any, str] = {}

    def literal(self, value: Any, kind: Any = None) -> str:
        if is_dataclass(value):
            own = kinds_of(type(value)).items()
            items = [self.literal(getattr(value, name), each) for name, each in own]
            return "&" + self._named(f"bc_{type(value).__name__}", "", items)
        if kind in (int, float):
            return _numbers([kind(value)])[0]
        if len(value) == 0:
            return "{0, 0}"
        if isinstance(value, np.ndarray):
            element = "double" if value.dtype.kind == "f" else "int"
            if (key := (element, value.tobytes())) not in self._names:
                self._names[key] = self._named(element, "[]", _numbers(value.tolist()))
            return f"{{{self._names[key]}, {len(value)}}}"
        element = f"bc_{get_args(kind)[0].__name__} *const"
        return f"{{{self._named(element, '[]', list(map(self.literal, value)))}, {len(value)}}}"

    def _named(self, kind: str, brackets: str, items: list[str]) -> str:
        text = ",\n  ".join(", ".join(items[k : k + 8]) for k in range(0, len(items), 8))
        if (key := (kind, brackets, text)) not in self._names:
            self._names[key] = name = f"bc_{len(self.lines)}"
            self.lines.append(f"static const {kind} {name}{brackets} = {{{text}}};")
        return self._names[key]


def _numbers(values: list[Any]) -> list[str]:
    return repr(values)[1:-1].replace("inf", "HUGE_VAL").replace("nan", "NAN").split(", ")
