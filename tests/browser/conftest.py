import pytest

import yosoi_browser as ys


@pytest.fixture(scope="module")
async def browser():
    async with ys.Browser(concurrency=4) as shared:
        yield shared
