"""The public circuit, which stands above the packages that it calls as `Model` does."""

import html
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._disk import PathLike, write_atomically
from ._errors import InputError
from ._model import TIME_LIMIT, Model, from_any_form, is_json, read_text, wants_text
from .model.circuit import Circuit
from .model.json_form import ports_from_json, ports_to_json
from .model.port_simplify import simplify_ports
from .model.port_text import format_ports, parse_ports
from .model.ports import PlainCircuit, listed, names_for, without_state
from .model.tokens import NotAModel

if TYPE_CHECKING:
    from .reason.verdict import Verdict


class NamedCircuit(PlainCircuit):
    """A `Circuit` with named outputs, and perhaps with state. `str()` gives all that runs.

    Get one from `hardlogic.to_circuit`, `hardlogic.load` or `from_text`. It never changes, and
    using it does not import JAX. A Boolean input is a bit, which cannot be missing.

    Attributes:
        columns: A tuple of the inputs' columns, and then a Boolean one for each bit of state.
        nodes: As for `Circuit`.
        outputs: A tuple of signed node numbers: for each output, and then for each next state.
        output_names: A tuple of the outputs' names.
        initial: A tuple of Booleans, which are the state before the first step.

    Examples:
        >>> toggle = NamedCircuit.from_text('''
        ... input press
        ... state was_on
        ... output light = parity(press, was_on)
        ... next was_on = light
        ... ''')
        >>> toggle.evaluate({"press": [True, False, True]}).ravel().tolist()
        [True, True, False]
        >>> toggle.prove("previous(light) and not press implies light").status
        'proved'
    """

    @classmethod
    def from_text(cls, text: str) -> "NamedCircuit":
        """Parse the text form.

        Args:
            text: What `str(circuit)` gives, or a text like it. Its first two lines may be left out.

        Returns:
            The circuit.

        Raises:
            InputError: If the text is not a valid circuit.
        """
        return parse_ports(text, "the circuit's text", cls)

    @classmethod
    def from_circuit(cls, circuit: Circuit, outputs: Iterable[str] | None = None) -> "NamedCircuit":
        """Name the outputs of a plain circuit.

        Args:
            circuit: A `Circuit` without ramps, such as `hardlogic.lower` gives or a model has.
            outputs: A name for each output. None is y1, y2, ….

        Returns:
            The circuit, whose Boolean columns are now bits.
        """
        if not isinstance(circuit, Circuit):
            raise InputError(f"circuit must be a Circuit, not {type(circuit).__name__}")
        taken = [column.name for column in without_state(circuit, "named anew").columns]
        names = names_for(listed(outputs, "outputs"), len(circuit.outputs), "outputs", "y", taken)
        return cls._of(circuit, names)

    def __str__(self) -> str:
        return format_ports(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    def save(self, path: PathLike) -> None:
        """Write the circuit to a file, which `hardlogic.load` reads.

        Args:
            path: The file. It gets the JSON form or, if the name ends in .txt, the text form. An
                existing file is replaced whole or not at all.
        """
        write_atomically(path, f"{self}\n".encode() if wants_text(path) else ports_to_json(self))

    def simplify(self) -> "NamedCircuit":
        """Shorten the logic, and drop state that is constant, a copy or of no effect.

        Returns:
            A circuit with the same inputs and outputs, and the same outputs in every run.
        """
        return simplify_ports(self)

    def prove(
        self, claim: str, *, steps: int | None = None, time_limit: float | None = TIME_LIMIT
    ) -> "Verdict":
        """Decide a claim for all inputs and, with state, at every step of every run.

        Args:
            claim: `CONDITION`, or `CONDITION implies CONDITION`, on the inputs, the outputs, the
                state and the gates of `let`. `previous(CONDITION)` says that it held one step ago.
            steps: Decide it only for runs of up to so many steps. None is for runs of any length.
            time_limit: Seconds after which the verdict is "undecided", or None for no limit.

        Returns:
            A `Verdict`, which is true only if the claim is proved. If it is refuted, `rows` holds a
            shortest run that shows it, ready for `evaluate`.

        Raises:
            InputError: If the claim cannot be parsed, or has an unknown name.
        """
        from .reason.circuits.proofs import prove

        return prove(self, claim, steps, time_limit)

    def diff(
        self,
        other: "NamedCircuit | str",
        *,
        steps: int | None = None,
        time_limit: float | None = TIME_LIMIT,
    ) -> "Verdict":
        """Prove that two circuits always give the same outputs, or find a run where they differ.

        Inputs and outputs are matched by name. The two may keep their state in different ways.

        Args:
            other: A `NamedCircuit`, or a specification: a circuit's text, which has this circuit's
                inputs unless it declares its own.
            steps: Compare only runs of up to so many steps. None is runs of any length.
            time_limit: Seconds after which the verdict is "undecided", or None for no limit.

        Returns:
            A `Verdict`, which is true only if the circuits are proved equivalent. If they differ,
            `rows` holds a shortest run that shows it.

        Raises:
            InputError: If the specification cannot be parsed, or the outputs' names differ.
        """
        from .reason.circuits.proofs import diff

        if isinstance(other, str):
            other = specification(other, "the specification", self)
        return diff(self, other, steps, time_limit)

    def export(self, to: str, path: PathLike | None = None, **options: Any) -> str | bytes:
        """Write the circuit as hardware, or as a program that needs no hardlogic.

        Args:
            to: "verilog", "testbench" (for the Verilog), "c", "aiger" or "python".
            path: A file to write it to as well, or None. For AIGER, one that ends in .aig is
                binary.
            **options: Those that the format takes.

                - C and Verilog: `name` ("hardlogic") is the prefix of their names. An input that
                  is no bit is an integer, with `ranges` as for `Model.export`.
                - Verilog without state: `pipeline` (0) is the number of clocked stages.
                - A test bench: Verilog's options, and `rows`, which `evaluate` takes.

        Returns:
            The program as text, or as bytes for binary AIGER.

        Raises:
            InputError: If there is no such format, or it has no such option.
        """
        from .export import export

        return export(self, to, path, options)


def specification(text: str, source: str, circuit: NamedCircuit) -> NamedCircuit:
    """A circuit in either form. A text that declares no inputs has those of `circuit`."""
    if is_json(text):
        return ports_from_json(text, source, NamedCircuit)
    return parse_ports(text, source, NamedCircuit, circuit.input_columns)


def load(path: PathLike) -> Model | Any:
    """Read a model or a circuit from a file. Nothing in the file is run as code.

    Args:
        path: A file in the JSON form or the text form, as `save` writes them.

    Returns:
        The `Model` or the `NamedCircuit`.

    Raises:
        InputError: If the file cannot be read, is damaged or is neither.
    """
    text = read_text(path)
    try:
        return from_any_form(text, str(path))
    except NotAModel:
        pass
    return (ports_from_json if is_json(text) else parse_ports)(text, str(path), NamedCircuit)
