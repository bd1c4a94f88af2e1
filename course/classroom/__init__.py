"""The course as folders of notebooks."""
