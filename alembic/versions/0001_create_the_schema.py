"""Create the schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("rights", sa.JSON(), nullable=False),
        sa.Column("collections", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("revoked_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("secret_hash"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audit_events",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("key_id", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("request_id", sa.String(), nullable=True),
        sa.Column("collection_ref", sa.String(), nullable=True),
        sa.Column("subject_ref", sa.String(), nullable=True),
        sa.Column("target_key_id", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("audit_events_in_order", "audit_events", ["collection_ref", "pk"])
    op.create_index("ix_audit_events_at", "audit_events", ["at"])
    op.create_index("ix_audit_events_subject_ref", "audit_events", ["subject_ref"])
    op.create_table(
        "collections",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("ref", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("profile", sa.String(), nullable=True),
        sa.Column("version", sa.String(), nullable=True),
        sa.Column("motion", sa.Boolean(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=True),
        sa.Column("subject_count", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("ref"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "encryption_keys",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("digest_secret", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint"),
    )
    op.create_table(
        "nodes",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("key_fingerprint", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("collection_pk", Serial, nullable=False),
        sa.Column("key_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["collection_pk"], ["collections.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_jobs_collection_pk", "jobs", ["collection_pk"])
    op.create_index("ix_jobs_finished_at", "jobs", ["finished_at"])
    op.create_table(
        "removals",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("collection_pk", Serial, nullable=False),
        sa.Column("enrollment_pk", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["collection_pk"], ["collections.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sqlite_autoincrement=True,
    )
    op.create_index("removals_in_order", "removals", ["collection_pk", "pk"])
    op.create_table(
        "subjects",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("ref", sa.String(), nullable=False),
        sa.Column("collection_pk", Serial, nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("identity", sa.LargeBinary(), nullable=False),
        sa.Column("enrollment_count", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["collection_pk"], ["collections.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("digest"),
        sa.UniqueConstraint("ref"),
        sqlite_autoincrement=True,
    )
    op.create_index("subjects_in_order", "subjects", ["collection_pk", "pk"])
    op.create_table(
        "enrollments",
        sa.Column("pk", Serial, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("subject_pk", Serial, nullable=False),
        sa.Column("idempotency_digest", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("details", sa.LargeBinary(), nullable=False),
        sa.Column("thumbnail", sa.LargeBinary(), nullable=False),
        sa.Column("crops", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["subject_pk"], ["subjects.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_enrollments_subject_pk", "enrollments", ["subject_pk"])
    op.create_table(
        "job_subjects",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "digest"),
    )
    op.create_index("ix_job_subjects_digest", "job_subjects", ["digest"])
    op.create_table(
        "job_uploads",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("file", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "file", "part"),
    )
    op.create_table(
        "summaries",
        sa.Column("collection_pk", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("enrollment_pk", Serial, nullable=False),
        sa.Column("subject_pk", sa.BigInteger(), nullable=False),
        sa.Column("summary", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["enrollment_pk"], ["enrollments.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_pk", "version", "enrollment_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_summaries_enrollment_pk", "summaries", ["enrollment_pk"])
    op.create_table(
        "templates",
        sa.Column("enrollment_pk", Serial, nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("subject_pk", sa.BigInteger(), nullable=False),
        sa.Column("template", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["enrollment_pk"], ["enrollments.pk"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("enrollment_pk", "version"),
    )
