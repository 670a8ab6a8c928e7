"""The tables. A migration has to follow each change here.

A `key` is an integer for joins and an `id` is the random name that callers see.
"""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)


class Moment(TypeDecorator[datetime]):
    """A time, stored as UTC without a zone, which both databases give back unchanged."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


# Only a column declared INTEGER serves as SQLite's own row id.
Key = BigInteger().with_variant(Integer(), "sqlite")

metadata = MetaData()


def _key(name: str = "key") -> Column[int]:
    return Column(name, Key, primary_key=True, autoincrement=False)


def _owner(name: str, table: str, primary_key: bool = False) -> Column[int]:
    parent = ForeignKey(f"{table}.key", ondelete="CASCADE")
    return Column(name, Key, parent, nullable=False, primary_key=primary_key, autoincrement=False)


def _sealed(name: str) -> Column[bytes]:
    return Column(name, LargeBinary, nullable=False, info={"sealed": True})


# One row, which every write locks. pg_restore fills tables in the order of their names, so
# with this name a replica finds no row, and does not answer, until all the others are whole.
watermark = Table(
    "watermark",
    metadata,
    _key(),
    Column("revision", BigInteger, nullable=False),
    Column("stamp", BigInteger, nullable=False),
    Column("last_key", BigInteger, nullable=False),
    Column("keyring", LargeBinary, nullable=False),
)

changes = Table(
    "changes",
    metadata,
    _key("revision"),
    Column("stamp", BigInteger, nullable=False),
    Column("subjects", JSON, nullable=False),
    Column("catalogue", Boolean, nullable=False),
)

galleries = Table(
    "galleries",
    metadata,
    _key(),
    Column("id", Text, nullable=False),
    Column("name", Text, nullable=False, unique=True),
    Column("fpir", Double, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("generation", Integer, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False),
    Column("name", Text, nullable=False),
    Column("scopes", JSON, nullable=False),
    Column("galleries", JSON, nullable=False),
    Column("rate_limit", Integer),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)

subjects = Table(
    "subjects",
    metadata,
    _key(),
    Column("id", Text, nullable=False),
    _owner("gallery", "galleries"),
    Column("lookup", LargeBinary, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
    _sealed("name"),
    _sealed("metadata"),
    Index("subjects_by_lookup", "lookup", "gallery", unique=True),
    Index("subjects_by_gallery", "gallery", "key"),
    Index("subjects_by_expiry", "expires_at"),
)

samples = Table(
    "samples",
    metadata,
    _key(),
    Column("id", Text, nullable=False, unique=True),
    _owner("subject", "subjects"),
    Column("palm", BigInteger, nullable=False),
    Column("hand", Text, nullable=False),
    Column("band", Text, nullable=False),
    Column("capture", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("enrolled_by", Text, nullable=False),
    Column("device", Text),
    Index("samples_by_subject", "subject"),
    Index("samples_by_device", "device", "subject"),
)

images = Table("images", metadata, _owner("sample", "samples", primary_key=True), _sealed("png"))

# A sample has two templates only while it is being extracted anew.
templates = Table(
    "templates",
    metadata,
    _owner("sample", "samples", primary_key=True),
    Column("extractor", Integer, primary_key=True, autoincrement=False),
    _sealed("data"),
    Index("templates_by_extractor", "extractor", "sample"),
)

# Apart from `models`, because each enrolment updates a row here and a model is megabytes.
bands = Table(
    "bands",
    metadata,
    _owner("gallery", "galleries", primary_key=True),
    Column("band", Text, primary_key=True),
    Column("wanted", BigInteger, nullable=False),
    Column("demanded", BigInteger, nullable=False),
    Column("attempted", BigInteger, nullable=False),
    Column("covered", BigInteger, nullable=False),
    Column("version", Integer, nullable=False),
    Column("palms", Integer, nullable=False),
    Column("samples", Integer, nullable=False),
    Column("trained_at", Moment),
    Column("error", Text),
)

models = Table(
    "models",
    metadata,
    _owner("gallery", "galleries", primary_key=True),
    Column("band", Text, primary_key=True),
    _sealed("data"),
)

leases = Table(
    "leases",
    metadata,
    Column("holder", Text, primary_key=True),
    Column("gallery", BigInteger, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

replies = Table(
    "replies",
    metadata,
    _key(),
    Column("lookup", LargeBinary, nullable=False, unique=True),
    _owner("subject", "subjects"),
    Column("created_at", Moment, nullable=False),
    _sealed("data"),
    Index("replies_by_subject", "subject"),
    Index("replies_by_age", "created_at"),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("gallery", Text),
    Column("pseudonym", Text),
    Column("details", JSON, nullable=False),
    Index("audit_by_gallery", "gallery", "id"),
    Index("audit_by_pseudonym", "pseudonym"),
)

# The random ids of all that was erased or revoked, so that a restore cannot bring it back.
tombstones = Table("tombstones", metadata, Column("id", Text, primary_key=True))
