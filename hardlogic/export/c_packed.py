"""The bit-sliced half of the C export: one machine operation runs a gate on 64 to 512 rows."""

from collections.abc import Iterator
from string import Template

from ..model.plain import PlainModel
from ..table.conditions import Condition
from .expressions import Language
from .netlist import Netlist, synthesise
from .text import condition_lines

_GATES_PER_FUNCTION = 400

_DECLARATIONS = Template("""
/* The class of each of n rows, bit-sliced. */
void ${name}_predict_rows(const ${name}_row *rows, size_t n, int *classes);

/* One block of 512 rows. A condition takes 8 words, and row r is bit r % 64 of word r / 64.
 * Each bit of the class, lowest first, comes back in the same way.
$conditions
 */
#define ${NAME}_CONDITIONS $n_conditions
#define ${NAME}_CLASS_BITS $class_bits
void ${name}_predict_packed(const uint64_t *conditions, uint64_t *class_bits);
""")
_DEFINITIONS = Template("""
#if defined(__GNUC__) && defined(__AVX512F__)
#define ${NAME}_LANES 8
#elif defined(__GNUC__) && defined(__AVX2__)
#define ${NAME}_LANES 4
#elif defined(__GNUC__) && (defined(__SSE2__) || defined(__ARM_NEON))
#define ${NAME}_LANES 2
#endif
#ifdef ${NAME}_LANES
typedef uint64_t ${name}_word __attribute__((vector_size(8 * ${NAME}_LANES)));
typedef ${name}_word ${name}_given __attribute__((aligned(8), may_alias));
#define PART static __attribute__((noinline)) void
#else
#define ${NAME}_LANES 1
typedef uint64_t ${name}_word, ${name}_given;
#define PART static void
#endif
#if !defined(__cplusplus)
#define ONLY restrict
#elif defined(__GNUC__) || defined(_MSC_VER)
#define ONLY __restrict
#else
#define ONLY
#endif
#define AT(words, i) ((words)[(size_t)(i) * (8 / ${NAME}_LANES)])
$parts
void ${name}_predict_packed(const uint64_t *conditions, uint64_t *class_bits) {
    ${name}_word w[$n_slots];
    memset(w, 0, sizeof w[0]);
    for (int lane = 0; lane < 8; lane += ${NAME}_LANES) {
        const ${name}_given *in = (const ${name}_given *)(conditions + lane);
        ${name}_given *out = (${name}_given *)(class_bits + lane);
        (void)in;
$calls
    }
}
#undef AT
#undef ONLY
#undef PART

void ${name}_predict_rows(const ${name}_row *rows, size_t n, int *classes) {
    for (size_t start = 0; start < n; start += 512) {
        const size_t count = n - start < 512 ? n - start : 512;
        uint64_t in[8 * ${NAME}_CONDITIONS + 8] = {0}, out[8 * ${NAME}_CLASS_BITS];
        for (size_t r = 0; r < count; r++) {
            const ${name}_row *row = rows + start + r;
            (void)row;
$packing
        }
        ${name}_predict_packed(in, out);
        for (size_t r = 0; r < count; r++) {
            classes[start + r] = 0;
            for (int bit = 0; bit < ${NAME}_CLASS_BITS; bit++)
                classes[start + r] |= (int)(out[8 * bit + r / 64] >> r % 64 & 1) << bit;
        }
    }
}
""")


def write(model: PlainModel, name: str, c: Language) -> tuple[str, str]:
    """The declarations and the definitions."""
    net, prediction, _ = synthesise(model, xor=True)
    program = _Program(net, prediction)
    parts = [
        f"\nPART {name}_gates{index}(const {name}_given *ONLY in, {name}_word *ONLY w) {{\n"
        + "    (void)in;\n"
        + "".join(f"    {line}\n" for line in program.function(index, f"{name}_word"))
        + "}\n"
        for index in range(len(program.groups))
    ]
    calls = [f"{name}_gates{index}(in, w);" for index in range(len(parts))]
    calls += [f"AT(out, {bit}) = {program.read(signal)};" for bit, signal in enumerate(prediction)]
    tests = [node for node in model.circuit.nodes if isinstance(node, Condition)]
    fields = {
        "name": name,
        "NAME": name.upper(),
        "conditions": "\n".join(f" * {line}" for line in condition_lines(model)) or " *",
        "n_conditions": net.n_inputs,
        "class_bits": len(prediction),
        "n_slots": program.n_slots,
        "parts": "".join(parts),
        "calls": "\n".join(" " * 8 + call for call in calls),
        "packing": "\n".join(
            f"{' ' * 12}in[{8 * index} + r / 64] |= (uint64_t){c.condition(test)} << r % 64;"
            for index, test in enumerate(tests)
        ),
    }
    return _DECLARATIONS.substitute(fields), _DEFINITIONS.substitute(fields)


class _Program:
    """Gates in functions. A value that a later function reads waits in a slot of `w`, and slots are
    reused, so that `w` stays in the fastest cache. Slot 0 holds false."""

    def __init__(self, net: Netlist, outputs: list[int]) -> None:
        self._net, order = net, net.needed(outputs)
        starts = range(0, len(order), _GATES_PER_FUNCTION)
        self.groups = [order[start : start + _GATES_PER_FUNCTION] for start in starts]
        self._last_use = {
            signal // 2: index
            for index, group in enumerate(self.groups)
            for node in group
            for signal in net.gates[node][1:]
        } | {signal // 2: len(self.groups) for signal in outputs}
        self._slots, self.n_slots = {0: 0}, 1
        self._free: list[int] = []

    def read(self, signal: int) -> str:
        node = signal // 2
        if 0 < node <= self._net.n_inputs:
            return "~" * (signal % 2) + f"AT(in, {node - 1})"
        return "~" * (signal % 2) + (
            f"w[{self._slots[node]}]" if node in self._slots else f"t{node}"
        )

    def function(self, index: int, word: str) -> Iterator[str]:
        """The statements of a function. Call this for each in turn."""
        for node in self.groups[index]:
            operator, first, second = self._net.gates[node]
            value = f"{self.read(first)} {operator} {self.read(second)}"
            if self._last_use[node] == index:
                yield f"const {word} t{node} = {value};"
                continue
            if not self._free:
                self._free.append(self.n_slots)
                self.n_slots += 1
            self._slots[node] = self._free.pop()
            yield f"w[{self._slots[node]}] = {value};"
        for node in [node for node in self._slots if node and self._last_use[node] == index]:
            self._free.append(self._slots.pop(node))
