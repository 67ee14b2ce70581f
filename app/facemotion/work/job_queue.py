"""The queue of jobs: DBOS, on the service's own database. It is told only job ids."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from facemotion.errors import Busy
from facemotion.gallery import collections, engines, jobs, subjects
from facemotion.gallery.database import Database
from facemotion.gallery.jobs import StoredJob
from facemotion.gallery.tables import random_id
from facemotion.recognition.orders import Enroll, Order, SubjectOrder
from facemotion.settings import Settings

APPLICATION = "facemotion"
# Fixed, or an upgrade would strand the jobs that the release before it accepted.
APPLICATION_VERSION = "1"
QUEUE = "jobs"
WORKFLOW = "run_job"
CLAIMED_A_NODE = 8
POLL_SECONDS = 0.25
EXPIRED_AT_ONCE = 500


class JobQueue:
    """DBOS is a singleton, so a process has one of these."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        node_id: str,
        run: Callable[[str], None] | None,
    ) -> None:
        """Without `run`, this node only submits."""
        self._settings = settings
        self._database = database
        serializer = DBOSPortableJSONSerializer()
        DBOS(
            config={
                "name": APPLICATION,
                "application_version": APPLICATION_VERSION,
                "executor_id": node_id,
                "system_database_url": settings.database,
                # After failed connections DBOS would sleep for up to 90 s, past the outage's end.
                "system_database_engine": engines.create_patient_engine(settings.database),
                "serializer": serializer,
                "use_listen_notify": False,
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            if run:
                run(job_id)

        DBOS.listen_queues([QUEUE] if run else [])
        DBOS.launch()
        DBOS.register_queue(
            QUEUE, worker_concurrency=CLAIMED_A_NODE, polling_interval_sec=POLL_SECONDS
        )
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=serializer,
            application_name=APPLICATION,
        )

    def submit(self, order: Order, files: Sequence[Path]) -> StoredJob:
        """The job, its upload and its place in the queue are committed together."""
        keyed = order.idempotency if isinstance(order, Enroll) else None
        job_id = keyed.digest if keyed else random_id()
        with self._database.begin("write") as tx:
            collection = collections.get(tx, order.collection_id, lock=True)
            if keyed and (earlier := jobs.find(tx, job_id)):
                keyed.require_same_request(earlier.fingerprint)
                return earlier
            if jobs.count_unfinished(tx) >= self._settings.max_queued_jobs:
                raise Busy("The queue of jobs is full. Try again later.", retry_after=30)
            fingerprint = keyed.fingerprint if keyed else None
            jobs.add(tx, job_id, collection, order.caller.key.id, order.kind, order, fingerprint)
            jobs.store_uploads(tx, job_id, files)
            if isinstance(order, SubjectOrder):
                jobs.note_subjects(tx, job_id, [subjects.digest(tx, collection, order.subject_id)])
            self._enqueue(tx.sql, job_id)
            return jobs.get(tx, job_id)

    def recover(self, alive: Callable[[], Collection[str]]) -> None:
        """Queue again what dead nodes had claimed. DBOS does not notice a death by itself."""
        claimed = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        if owners := {workflow.executor_id for workflow in claimed if workflow.executor_id}:
            DBOS.recover_workflows(list(owners.difference(alive())))

    def expire(self, before: datetime) -> None:
        done = DBOS.list_workflows(
            status="SUCCESS", end_time=before.isoformat(), limit=EXPIRED_AT_ONCE, load_input=False
        )
        DBOS.delete_workflows([workflow.workflow_id for workflow in done])

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)

    def _enqueue(self, connection: sa.Connection, job_id: str) -> None:
        self._client.enqueue_in_transaction(
            connection,
            {"workflow_name": WORKFLOW, "queue_name": QUEUE, "app_version": APPLICATION_VERSION},
            job_id,
        )
