"""Measuring detectors on labelled pages, by the tasks of Murel and Smith and by stricter ones."""
