"""Learners, blending, calibration and adaptation."""
