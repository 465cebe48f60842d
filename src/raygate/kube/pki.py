"""A throwaway certificate authority, and kubeconfigs that use it."""

import base64
import ipaddress
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from raygate.kube.objects import Object


class Identity(NamedTuple):
    """In PEM."""

    certificate: str
    key: str


class Authority:
    """Its own key is never written down, so nothing more can be signed once this object is gone."""

    def __init__(self, name: str) -> None:
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _distinguished(name)
        may_sign = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        self.certificate = self._sign(self._name, self._key, [x509.BasicConstraints(True, None), may_sign])

    def issue(self, name: str, *, group: str | None = None, hosts: Iterable[str] = ()) -> Identity:
        """A client's identity, or with `hosts` (names or addresses) a server's."""
        key = ec.generate_private_key(ec.SECP256R1())
        alternatives = [_host(host) for host in hosts]
        usage = ExtendedKeyUsageOID.SERVER_AUTH if alternatives else ExtendedKeyUsageOID.CLIENT_AUTH
        extensions: list[x509.ExtensionType] = [x509.ExtendedKeyUsage([usage])]
        if alternatives:
            extensions.append(x509.SubjectAlternativeName(alternatives))
        pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        return Identity(self._sign(_distinguished(name, group), key, extensions), pem.decode())

    def kubeconfig(self, context: str, server: str, user: Identity) -> Object:
        def inline(pem: str) -> str:
            return base64.b64encode(pem.encode()).decode()

        cluster = {"server": server, "certificate-authority-data": inline(self.certificate)}
        credentials = {
            "client-certificate-data": inline(user.certificate),
            "client-key-data": inline(user.key),
        }
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": context,
            "clusters": [{"name": context, "cluster": cluster}],
            "users": [{"name": context, "user": credentials}],
            "contexts": [{"name": context, "context": {"cluster": context, "user": context}}],
        }

    def _sign(
        self, name: x509.Name, key: ec.EllipticCurvePrivateKey, extensions: list[x509.ExtensionType]
    ) -> str:
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            issuer_name=self._name,
            subject_name=name,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(hours=1),
            not_valid_after=now + timedelta(days=365),
        )
        # Python 3.13 refuses a chain without key identifiers.
        identifiers = [
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ]
        for extension in [*extensions, *identifiers]:
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


def _distinguished(name: str, group: str | None = None) -> x509.Name:
    parts = [(NameOID.ORGANIZATION_NAME, group), (NameOID.COMMON_NAME, name)]
    return x509.Name(x509.NameAttribute(oid, value) for oid, value in parts if value)


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
