"""Settings, read from variables named PALMARY_*."""

from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from palmary.problems import OperatorError


class Settings(BaseSettings):
    """How the service is set up. Each secret can instead be named by its `_FILE` variable."""

    model_config = SettingsConfigDict(
        env_prefix="PALMARY_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("palmary", appauthor=False))
    database_url: SecretStr | None = None
    database_url_file: Path | None = None
    admin_key: SecretStr | None = None
    admin_key_file: Path | None = None
    secret_key: SecretStr | None = None
    secret_key_file: Path | None = None
    new_secret_key: SecretStr | None = None
    new_secret_key_file: Path | None = None
    migrate: bool = True
    threads: int | None = Field(default=None, ge=1, le=256)
    queue: int = Field(default=256, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def generated_admin_key_file(self) -> Path:
        """Where the admin key is kept if the settings give none."""
        return self.data_dir / "admin.key"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("log_level", mode="before")
    @classmethod
    def _lower(cls, level: str) -> str:
        return level.lower()

    @model_validator(mode="after")
    def _read_secrets(self) -> Self:
        for name in ("database_url", "admin_key", "secret_key", "new_secret_key"):
            secret, file = getattr(self, name), getattr(self, f"{name}_file")
            variable = f"PALMARY_{name.upper()}"
            if secret and file:
                raise OperatorError(f"Set {variable} or {variable}_FILE, but not both.")
            if file:
                setattr(self, name, SecretStr(read_secret(file)))
            elif secret:
                setattr(self, name, SecretStr(_trimmed(secret.get_secret_value(), variable)))
        return self


def load_settings() -> Settings:
    """Read the environment."""
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"PALMARY_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
        raise OperatorError(" ".join(faults)) from None


def read_secret(file: Path) -> str:
    """Read a secret, without the line break or byte-order mark that an editor adds."""
    try:
        return _trimmed(file.read_text("utf-8-sig"), str(file))
    except OSError as error:
        raise OperatorError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise OperatorError(f"{file} is not UTF-8 text.") from None


def _trimmed(secret: str, source: str) -> str:
    if not secret.strip():
        raise OperatorError(f"{source} is blank.")
    return secret.strip()
