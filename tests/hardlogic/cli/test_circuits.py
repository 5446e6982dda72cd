from pathlib import Path

from ..circuits.machines import counter


def test_the_commands_take_a_circuit(run):
    counter(2).save("c.json")
    assert run("show", "c.json")[:2] == (0, f"{counter(2)}\n")
    assert run("predict", "c.json", "t.csv", table="tick\n1\n1\n1\n0\n")[1] == "full\n0\n0\n0\n1\n"
    assert run("prove", "c.json", "not full", "--steps", "3")[0] == 0
    assert run("prove", "c.json", "not full")[0] == 1
    Path("never.txt").write_text("full = false")
    assert run("diff", "c.json", "c.json")[0] == 0
    assert "at step 4" in run("diff", "c.json", "never.txt")[1]
    assert "module hardlogic_circuit" in run("export", "c.json", "--to", "verilog")[1]


def test_a_circuit_and_a_model_are_told_apart(run):
    counter(2).save("c.json")
    for arguments, message in (
        (("score", "c.json", "t.csv"), "c.json is a circuit"),
        (("diff", "c.json", "m.json"), "m.json is a model"),
        (("diff", "m.json", "c.json"), "only with a model"),
        (("prove", "m.json", "ignores age", "--steps", "2"), "--steps is for a circuit"),
    ):
        status, _, notes = run(*arguments, table="tick\n1\n")
        assert (status, message in notes) == (2, True)
