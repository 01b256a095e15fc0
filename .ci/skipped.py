"""Fail if pytest skipped a test, or a whole file: skipped.py JUNIT_XML."""

import sys
from xml.etree import ElementTree

skipped = [
    f"  {case.get('classname')} {case.get('name')}: {skip.get('message')}"
    for case in ElementTree.parse(sys.argv[1]).iter("testcase")
    for skip in case.iter("skipped")
    if skip.get("type") != "pytest.xfail"  # which did run
]
if skipped:
    sys.exit("\n".join(["These tests were skipped, so nothing is known of what they check:", *skipped]))
