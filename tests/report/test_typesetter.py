import pytest

from workbench.report.typesetting import Typesetter


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_a_constant_in_a_template_prints_like_a_variable(suffix, tmp_path):
    (tmp_path / "constant").write_text('{{ "for H < N_0 & more"|prose }}')
    (tmp_path / "variable").write_text("{{ text|prose }}")
    typesetter = Typesetter(suffix, tmp_path)
    assert typesetter.page("constant", "") == typesetter.page("variable", "", text="for H < N_0 & more")
