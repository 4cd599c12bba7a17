import re
from pathlib import Path

import pytest
import yaml

from ops_common.settings import Settings, load_settings
from scripts.reference import pages

CHECKOUT = Path(__file__).parents[1]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_reference_pages_match_the_code():
    for path, text in pages().items():
        assert path.read_text() == text, "run: make docs"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}


@each_page
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if heading:
            titles = re.findall(r"^#+ (.+)", linked.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@each_page
def test_example_settings_load(page, tmp_path):
    for example in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL):
        if any(key in yaml.safe_load(example) for key in Settings.model_fields):
            (tmp_path / "config.yaml").write_text(example)
            assert load_settings(tmp_path / "config.yaml").model_fields_set
