import pytest

from workbench import audit_file


@pytest.fixture
def audited(tmp_path):
    """The links of a document with this text."""

    def links(text, suffix=".tex", **options):
        path = tmp_path / f"paper{suffix}"
        path.write_bytes(text.encode())
        return audit_file(path, **options).links

    return links


@pytest.fixture
def statuses(audited):
    return lambda *arguments, **options: " ".join(link.status for link in audited(*arguments, **options))
