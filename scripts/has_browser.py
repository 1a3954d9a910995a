"""Exit with 0 if the product would find a browser, without letting it download one."""

import sys

from yosoi_browser.browser.process.locate import installed_browser

sys.exit(installed_browser() is None)
