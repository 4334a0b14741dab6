from tools.simulator import DEFAULT_SCENARIO
from tools.simulator.options import ScenarioOption, SecondsOption


def demo(seconds: SecondsOption = None, scenario: ScenarioOption = DEFAULT_SCENARIO) -> None:
    """Track a simulated eye through the real loop and a pty, beside the truth.

    It needs no hardware, and ends with a summary of rate, error and latency.
    """
    from tools.simulator.demo import run_demo

    run_demo(scenario, seconds)
