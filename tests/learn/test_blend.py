import numpy as np
import pytest

from sociolect.learn.blend import Calibration, member_weights, softmax

ROWS, PRIOR = 6000, np.array([0.6, 0.3, 0.1])


def drawn(strength, seed=0):
    """Scores whose exact logits are ``strength * scores + log(prior)``."""
    random = np.random.default_rng(seed)
    truth = random.choice(3, ROWS, p=PRIOR)
    return truth, lambda: random.normal(size=(ROWS, 3)) + np.eye(3)[truth] * strength


def test_weights_follow_what_members_know():
    truth, member = drawn(1.0)
    noise = np.random.default_rng(5).normal(size=(ROWS, 3))
    weights = member_weights(
        np.stack([member(), member() * 10, noise, -member()]), truth, np.ones(ROWS), PRIOR
    )
    assert weights == pytest.approx([1, 0.1, 0, 0], abs=0.06) and weights.min() >= 0


def test_calibration_recovers_the_true_probabilities_at_each_amount():
    amounts = np.exp(np.random.default_rng(1).uniform(1, 7, ROWS))
    strength = np.log(amounts)[:, None] / 3
    truth, member = drawn(strength)
    scores = member()
    calibration = Calibration.fit(scores, truth, np.ones(ROWS), amounts, PRIOR, True)
    exact = softmax(strength * scores + np.log(PRIOR))
    assert np.abs(softmax(calibration.logits(scores, amounts)) - exact).mean() < 0.02
    plain = Calibration.fit(scores, truth, np.ones(ROWS), amounts, PRIOR, False)
    assert (plain.logits(scores, amounts).argmax(axis=1) == scores.argmax(axis=1)).all()


@pytest.mark.parametrize("knots", [1, 2, 5])
def test_logits_are_interpolated_between_knots(knots):
    random = np.random.default_rng(0)
    fitted = Calibration(np.linspace(2, 6, knots), random.random(knots), random.normal(size=(knots, 3)), 0.5)
    scores, amounts = random.normal(size=(40, 3)), 2 ** random.integers(14, size=40)
    logs = np.log(amounts)
    scales = np.interp(logs, fitted.knots, fitted.scales)
    scales *= np.minimum(np.exp(fitted.knots[-1] + 0.5) / amounts, 1) ** 0.5
    biases = np.column_stack([np.interp(logs, fitted.knots, column) for column in fitted.biases.T])
    assert fitted.logits(scores, amounts) == pytest.approx(scales[:, None] * scores + biases)
