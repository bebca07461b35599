// Net-SNMP's headers define many macros with common names, so this file is compiled by itself.
#include "firmware-bridge/instruments/snmp/snmp_session.hpp"

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/polled/measurement.hpp"

#include <net-snmp/net-snmp-config.h>

#include <net-snmp/net-snmp-includes.h>

namespace wattbench {
namespace {

/// Net-SNMP would otherwise take hosts and passwords from its own files, and keep state in /var/lib/snmp.
void start_net_snmp() {
  netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
  for (const int setting : {NETSNMP_DS_LIB_DONT_READ_CONFIGS, NETSNMP_DS_LIB_DONT_PERSIST_STATE,
                            NETSNMP_DS_LIB_DONT_LOAD_HOST_FILES}) {
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, setting, 1);
  }
  netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_PERSISTENT_DIR, "/dev/null");
  netsnmp_set_mib_directory("/dev/null");
  init_snmp("wattbench");
}

void derive_snmp_key(const netsnmp_session& session, const std::string& password, u_char* key,
                     std::size_t& length) {
  if (generate_Ku(session.securityAuthProto, static_cast<u_int>(session.securityAuthProtoLen),
                  reinterpret_cast<const u_char*>(password.data()), password.size(), key,
                  &length) != SNMPERR_SUCCESS) {
    throw InputError("a password of SNMP version 3 must have at least 8 characters");
  }
}

/// The session refers to the login's texts until it is opened.
void set_snmp_user(netsnmp_session& session, SnmpLogin& login) {
  session.version = SNMP_VERSION_3;
  session.securityName = login.user.data();
  session.securityNameLen = login.user.size();
  session.securityLevel = SNMP_SEC_LEVEL_NOAUTH;
  if (login.password.empty()) {
    return;
  }
  session.securityLevel = SNMP_SEC_LEVEL_AUTHNOPRIV;
  session.securityAuthProto =
      sc_get_auth_oid(usm_lookup_auth_type(login.authentication.c_str()), &session.securityAuthProtoLen);
  session.securityAuthKeyLen = sizeof session.securityAuthKey;
  derive_snmp_key(session, login.password, session.securityAuthKey, session.securityAuthKeyLen);
  if (login.privacy_password.empty()) {
    return;
  }
  session.securityLevel = SNMP_SEC_LEVEL_AUTHPRIV;
  session.securityPrivProto =
      sc_get_priv_oid(usm_lookup_priv_type(login.cipher.c_str()), &session.securityPrivProtoLen);
  session.securityPrivKeyLen = sizeof session.securityPrivKey;
  derive_snmp_key(session, login.privacy_password, session.securityPrivKey, session.securityPrivKeyLen);
}

std::vector<oid> parse_oid(const std::string& dotted) {
  std::vector<oid> parts;
  for (const std::string& part : split(dotted, '.')) {
    parts.push_back(static_cast<oid>(parse_integer(part, 0, MAX_SUBID)));
  }
  return parts;
}

std::optional<double> number_in(const netsnmp_variable_list& variable) {
  switch (variable.type) {
    case ASN_INTEGER:
      return static_cast<double>(*variable.val.integer);
    case ASN_GAUGE:
      return static_cast<std::uint32_t>(*variable.val.integer);
    case ASN_OPAQUE_FLOAT:
      return *variable.val.floatVal;
    case ASN_OCTET_STR:
      return to_number(trim({reinterpret_cast<const char*>(variable.val.string), variable.val_len}));
    default:
      return std::nullopt;
  }
}

}  // namespace

bool is_snmp_authentication(const std::string& name) {
  return usm_lookup_auth_type(name.c_str()) > NETSNMP_USMAUTH_NOAUTH;
}

bool is_snmp_cipher(const std::string& name) {
  return usm_lookup_priv_type(name.c_str()) > USM_CREATE_USER_PRIV_NONE;
}

SnmpSession::SnmpSession(const Endpoint& agent, SnmpLogin login, Nanoseconds timeout)
    : agent_(agent.text()), has_user_(!login.user.empty()), timeout_(timeout) {
  start_net_snmp();
  std::string peer = (agent_.starts_with('[') ? "udp6:" : "udp:") + agent_;
  netsnmp_session session{};
  snmp_sess_init(&session);
  session.peername = peer.data();
  // A request is sent twice within the timeout, since UDP may lose it.
  session.retries = 1;
  session.timeout = static_cast<long>(timeout / 2 / 1us);
  if (has_user_) {
    set_snmp_user(session, login);
  } else {
    session.version = SNMP_VERSION_2c;
    session.community = reinterpret_cast<u_char*>(login.community.data());
    session.community_len = login.community.size();
  }
  netsnmp_session* opened = snmp_open(&session);
  if (opened == nullptr) {
    explain(session.s_snmp_errno);
  }
  handle_ = std::shared_ptr<netsnmp_session>(opened, snmp_close);
}

std::vector<std::optional<double>> SnmpSession::get(const std::vector<std::string>& oids) const {
  std::vector<std::vector<oid>> names;
  names.reserve(oids.size());
  netsnmp_pdu* request = snmp_pdu_create(SNMP_MSG_GET);
  for (const std::string& dotted : oids) {
    const std::vector<oid>& name = names.emplace_back(parse_oid(dotted));
    snmp_add_null_var(request, name.data(), name.size());
  }
  auto* session = static_cast<netsnmp_session*>(handle_.get());
  netsnmp_pdu* answer = nullptr;
  // This frees the request.
  const int status = snmp_synch_response(session, request, &answer);
  const std::unique_ptr<netsnmp_pdu, void (*)(netsnmp_pdu*)> reply(answer, snmp_free_pdu);
  if (status != STAT_SUCCESS || !reply) {
    explain(status == STAT_TIMEOUT ? SNMPERR_TIMEOUT : session->s_snmp_errno);
  }
  if (reply->errstat == SNMP_ERR_AUTHORIZATIONERROR) {
    explain(SNMPERR_UNSUPPORTED_SEC_LEVEL);
  }
  std::vector<std::optional<double>> values(oids.size());
  // Some agents answer as version 1 does when they lack an OID.
  if (reply->errstat == SNMP_ERR_NOSUCHNAME) {
    return values;
  }
  if (reply->errstat != SNMP_ERR_NOERROR) {
    throw Failure("the PDU at {} answered with an error: {}", agent_,
                  snmp_errstring(static_cast<int>(reply->errstat)));
  }
  const netsnmp_variable_list* variable = reply->variables;
  for (std::size_t index = 0; index < names.size(); ++index, variable = variable->next_variable) {
    if (variable == nullptr || snmp_oid_compare(variable->name, variable->name_length, names[index].data(),
                                                names[index].size()) != 0) {
      throw Failure("the PDU at {} sent values that were not asked for", agent_);
    }
    values[index] = number_in(*variable);
  }
  return values;
}

void SnmpSession::explain(int error) const {
  const std::string user_settings = "the user, password_file, privacy_file, auth and cipher";
  switch (error) {
    case SNMPERR_AUTHENTICATION_FAILURE:
    case SNMPERR_DECRYPTION_ERR:
    case SNMPERR_UNKNOWN_USER_NAME:
    case SNMPERR_UNSUPPORTED_SEC_LEVEL:
      throw LoginRefused(fmt::format("the PDU at {} refused the login", agent_),
                         "check " + (has_user_ ? user_settings : "community_file"));
    case SNMPERR_TIMEOUT:
      throw Failure("the PDU at {} gave no valid answer within {}; an agent also stays silent if {} is wrong",
                    agent_, format_duration(timeout_), has_user_ ? "the privacy password" : "the community");
    default:
      throw Failure("the PDU at {} cannot be read: {}", agent_, snmp_api_errstring(error));
  }
}

}  // namespace wattbench
