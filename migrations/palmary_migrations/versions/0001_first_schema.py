"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _primary(name: str, kind: Any = Key) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _owner(name: str, table: str, primary_key: bool = False) -> sa.Column[Any]:
    parent = sa.ForeignKey(f"{table}.key", ondelete="CASCADE")
    return sa.Column(
        name, Key, parent, nullable=False, primary_key=primary_key, autoincrement=False
    )


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    _create_bookkeeping()
    _create_access()
    _create_palms()
    _create_training()


def _create_bookkeeping() -> None:
    op.create_table(
        "watermark",
        _primary("key"),
        *_required(sa.BigInteger, "revision", "stamp", "last_key"),
        *_required(sa.LargeBinary, "keyring"),
    )
    op.create_table(
        "changes",
        _primary("revision"),
        *_required(sa.BigInteger, "stamp"),
        *_required(sa.JSON, "subjects"),
        *_required(sa.Boolean, "catalogue"),
    )
    op.create_table(
        "audit",
        _primary("id", sa.Text),
        *_required(sa.DateTime, "at"),
        *_required(sa.Text, "actor", "action"),
        sa.Column("gallery", sa.Text),
        sa.Column("pseudonym", sa.Text),
        *_required(sa.JSON, "details"),
        sa.Index("audit_by_gallery", "gallery", "id"),
        sa.Index("audit_by_pseudonym", "pseudonym"),
    )
    op.create_table("tombstones", _primary("id", sa.Text))


def _create_access() -> None:
    op.create_table(
        "galleries",
        _primary("key"),
        *_required(sa.Text, "id", "name"),
        *_required(sa.Double, "fpir"),
        *_required(sa.DateTime, "created_at"),
        *_required(sa.Integer, "generation"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "api_keys",
        _primary("id", sa.Text),
        *_required(sa.LargeBinary, "digest"),
        *_required(sa.Text, "name"),
        *_required(sa.JSON, "scopes", "galleries"),
        sa.Column("rate_limit", sa.Integer),
        *_required(sa.DateTime, "created_at"),
        sa.Column("revoked_at", sa.DateTime),
    )


def _create_palms() -> None:
    op.create_table(
        "subjects",
        _primary("key"),
        *_required(sa.Text, "id"),
        _owner("gallery", "galleries"),
        *_required(sa.LargeBinary, "lookup"),
        *_required(sa.DateTime, "created_at"),
        sa.Column("expires_at", sa.DateTime),
        *_required(sa.LargeBinary, "name", "metadata"),
        sa.Index("subjects_by_lookup", "lookup", "gallery", unique=True),
        sa.Index("subjects_by_gallery", "gallery", "key"),
        sa.Index("subjects_by_expiry", "expires_at"),
    )
    op.create_table(
        "samples",
        _primary("key"),
        *_required(sa.Text, "id"),
        _owner("subject", "subjects"),
        *_required(sa.BigInteger, "palm"),
        *_required(sa.Text, "hand", "band", "capture"),
        *_required(sa.DateTime, "created_at"),
        *_required(sa.Text, "enrolled_by"),
        sa.Column("device", sa.Text),
        sa.UniqueConstraint("id"),
        sa.Index("samples_by_subject", "subject"),
        sa.Index("samples_by_device", "device", "subject"),
    )
    op.create_table(
        "images", _owner("sample", "samples", primary_key=True), *_required(sa.LargeBinary, "png")
    )
    op.create_table(
        "templates",
        _owner("sample", "samples", primary_key=True),
        _primary("extractor", sa.Integer),
        *_required(sa.LargeBinary, "data"),
        sa.Index("templates_by_extractor", "extractor", "sample"),
    )
    op.create_table(
        "replies",
        _primary("key"),
        *_required(sa.LargeBinary, "lookup"),
        _owner("subject", "subjects"),
        *_required(sa.DateTime, "created_at"),
        *_required(sa.LargeBinary, "data"),
        sa.UniqueConstraint("lookup"),
        sa.Index("replies_by_subject", "subject"),
        sa.Index("replies_by_age", "created_at"),
    )
    if op.get_context().dialect.name == "postgresql":
        # Encrypted bytes do not compress, and templates load faster from their own rows.
        op.execute("ALTER TABLE images ALTER png SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE templates ALTER data SET STORAGE MAIN")


def _create_training() -> None:
    op.create_table(
        "bands",
        _owner("gallery", "galleries", primary_key=True),
        _primary("band", sa.Text),
        *_required(sa.BigInteger, "wanted", "demanded", "attempted", "covered"),
        *_required(sa.Integer, "version", "palms", "samples"),
        sa.Column("trained_at", sa.DateTime),
        sa.Column("error", sa.Text),
    )
    op.create_table(
        "models",
        _owner("gallery", "galleries", primary_key=True),
        _primary("band", sa.Text),
        *_required(sa.LargeBinary, "data"),
    )
    op.create_table(
        "leases",
        _primary("holder", sa.Text),
        *_required(sa.BigInteger, "gallery"),
        *_required(sa.DateTime, "expires_at"),
    )
