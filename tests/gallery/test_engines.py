"""PostgreSQL when it is away or takes no writes."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from facemotion.errors import StorageUnavailable
from facemotion.gallery import engines


def test_a_database_that_takes_no_writes_is_an_outage_and_not_a_bug(postgres):
    engine = engines.create_engine(postgres.new_database())

    with pytest.raises(StorageUnavailable), engines.connect(engine) as connection:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        connection.exec_driver_sql("CREATE TABLE refused ()")


@pytest.mark.faults
def test_a_patient_engine_waits_out_an_outage(postgres):
    engine = engines.create_patient_engine(postgres.new_database())

    with ThreadPoolExecutor() as threads:
        postgres.crash()
        try:
            connecting = threads.submit(engine.connect)
            time.sleep(engines.RECONNECT_SECONDS)
        finally:
            postgres.start()

    with connecting.result() as connection:
        assert connection.exec_driver_sql("SELECT 1").scalar() == 1
