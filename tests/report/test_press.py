import pytest

from workbench.report.press import Press


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_a_constant_in_a_template_prints_like_a_variable(suffix, tmp_path):
    (tmp_path / "constant").write_text('{{ "for H < N_0 & more"|prose }}')
    (tmp_path / "variable").write_text("{{ text|prose }}")
    press = Press(suffix, tmp_path)
    assert press.page("constant", "") == press.page("variable", "", text="for H < N_0 & more")
