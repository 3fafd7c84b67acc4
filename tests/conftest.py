def pytest_addoption(parser):
    parser.addoption(
        "--rule-coverage", action="store_true", help="fail if a rule of the idioms fires in no test"
    )


def pytest_configure(config):
    if config.getoption("--rule-coverage"):
        from rule_coverage import RuleCoverage

        config.pluginmanager.register(RuleCoverage())
