from dataclasses import replace

import pytest
from support.live import troubled_session


@pytest.fixture(scope="session")
def simulated_profile(profile):
    return replace(profile, simulated=True)


@pytest.fixture
def session():
    session = troubled_session()
    yield session
    session.close()
