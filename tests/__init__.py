"""The test suite. It is a package so that its folders can share helpers."""
