"""From a pupil to a gaze: the eye model, its fit, and the stored profile. No frames and no wire."""
