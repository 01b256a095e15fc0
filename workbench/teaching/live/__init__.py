"""`workbench serve`: the scratch pad and worksheets in a browser, with feedback on each line as it is typed."""
