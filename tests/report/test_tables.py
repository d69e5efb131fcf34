from sociolect.report.summary import Table
from sociolect.report.tables import to_latex, to_markdown


def table(name):
    return Table(title="Scores_1", columns=["model", "F1 %"], rows=[[name, 0.5]], formats={"F1 %": ".1%"})


def test_markdown_keeps_a_cell_in_its_place_and_as_text():
    assert to_markdown(table("a|b\n<i>*c*</i> [d](e) \\")).splitlines() == [
        "| model | F1 % |",
        "|:---|---:|",
        r"| a\|b \<i\>\*c\*\</i\> \[d\](e) \\ | 50.0% |",
    ]


def test_latex_escapes_every_special_character():
    lines = to_latex(table("[a] \\input{x} & $1 #2 ~^\n\nb")).splitlines()
    assert lines[2:4] == [r"\caption{Scores\_1}", r"\begin{tabular}{lr}"]
    assert lines[5] == r"model & F1 \% \\"
    assert lines[7] == (
        r"{[}a{]} \textbackslash{}input\{x\} \& \$1 \#2 \textasciitilde{}\textasciicircum{} b & 50.0\% \\"
    )
