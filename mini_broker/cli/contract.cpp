#include "mini_broker/cli/contract.hpp"

#include <filesystem>
#include <iostream>
#include <map>
#include <memory>

#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "mini_broker/base/errors.hpp"
#include "mini_broker/base/json/bytes.hpp"
#include "mini_broker/base/json/source_text.hpp"
#include "mini_broker/contracts/pacts/builder_calls.hpp"
#include "mini_broker/contracts/pacts/reports.hpp"

namespace mini_broker::cli {
namespace {

// The options of the subcommands that work on a pact folder. Each declares those that it takes.
struct FolderOptions {
  std::string path;
  pact::Version version;
  std::string environment;
  std::string instance;
  std::string tag;
  std::vector<std::string> files;
  std::vector<std::string> ignore;
  pact::Selection selection;
  bool strict = false;
  bool replace = false;
  bool json = false;

  [[nodiscard]] pact::PactFolder folder() const { return pact::PactFolder(path); }
};

void declare_json(CLI::App& app, bool& json) {
  app.add_flag("--json", json, "Print the result as JSON");
}

std::shared_ptr<FolderOptions> declare_folder(CLI::App& app) {
  auto options = std::make_shared<FolderOptions>();
  app.add_option("--folder", options->path, "The pact folder")->required();
  declare_json(app, options->json);
  return options;
}

std::shared_ptr<FolderOptions> declare_version(CLI::App& app) {
  auto options = declare_folder(app);
  app.add_option("--application,--pacticipant", options->version.application, "Its name")
      ->required();
  app.add_option("--version", options->version.number, "Its version")->required();
  return options;
}

CLI::Option* declare_environment(CLI::App& app, FolderOptions& options) {
  // To the library no name means all environments, which an unset shell variable must not say.
  return app.add_option("--environment", options.environment, "Such as production")
      ->check([](const std::string& name) { return name.empty() ? "it is empty" : ""; });
}

ExitStatus report_change(const FolderOptions& options, const std::vector<pact::Version>& versions,
                         const std::string& change) {
  if (options.json) {
    std::cout << pact::versions_json(versions) << '\n';
  } else {
    for (const pact::Version& version : versions) {
      std::cout << pact::name_of(version) << printable(change) << '\n';
    }
  }
  return ExitStatus::passed;
}

Command publish_command(CLI::App& app) {
  auto options = declare_folder(app);
  app.add_option("--pact", options->files, "Pact files")->required();
  app.add_option("--version", options->version.number, "The consumer's, if the pact has none");
  app.add_option("--tag", options->selection.tags, "Tag that version");
  app.add_flag("--strict", options->strict, "The consumer rejects unknown fields");
  app.add_flag("--replace", options->replace, "Replace another pact of that version");
  return [options] {
    std::vector<pact::Version> published;
    for (pact::Pact one : PactSource{options->files, options->strict}.load()) {
      if (!options->version.number.empty()) one = one.with_version(options->version.number);
      using enum pact::PactFolder::IfChanged;
      options->folder().publish(one, options->replace ? replace : refuse);
      published.push_back({one.consumer(), one.version()});
      for (const auto& tag : options->selection.tags) options->folder().tag(published.back(), tag);
    }
    return report_change(*options, published, " is published");
  };
}

Command create_version_command(CLI::App& app) {
  return [options = declare_version(app)] {
    options->folder().create_version(options->version);
    return report_change(*options, {options->version}, " is known");
  };
}

Command create_environment_command(CLI::App& app) {
  auto options = declare_folder(app);
  declare_environment(app, *options)->required();
  return [options] {
    options->folder().create_environment(options->environment);
    return report_change(*options, {}, "");
  };
}

Command tag_command(CLI::App& app) {
  auto options = declare_version(app);
  app.add_option("--tag", options->tag, "Such as main")->required();
  return [options] {
    options->folder().tag(options->version, options->tag);
    return report_change(*options, {options->version}, " has the tag " + options->tag);
  };
}

Command record_deployment_command(CLI::App& app) {
  auto options = declare_version(app);
  declare_environment(app, *options)->required();
  app.add_option("--instance", options->instance, "One of several in the environment");
  return [options] {
    options->folder().record_deployment(options->version, options->environment, options->instance);
    return report_change(*options, {options->version}, " is deployed in " + options->environment);
  };
}

Command record_release_command(CLI::App& app) {
  auto options = declare_version(app);
  declare_environment(app, *options)->required();
  return [options] {
    options->folder().record_release(options->version, options->environment);
    return report_change(*options, {options->version}, " is released in " + options->environment);
  };
}

Command retire_command(CLI::App& app) {
  auto options = declare_version(app);
  declare_environment(app, *options);
  return [options] {
    options->folder().retire(options->version, options->environment);
    return report_change(*options, {options->version}, " is retired");
  };
}

Command live_command(CLI::App& app) {
  auto options = declare_folder(app);
  declare_environment(app, *options);
  return [options] {
    return report_change(*options, options->folder().live_versions(options->environment), "");
  };
}

Command can_i_deploy_command(CLI::App& app) {
  auto options = declare_version(app);
  app.add_option("--environment,--to-environment", options->selection.environments,
                 "Check against every version that is live there");
  app.add_option("--tag,--to", options->selection.tags, "Check against the versions with that tag");
  app.add_option("--ignore", options->ignore, "Leave out an application");
  return [options] {
    const pact::Matrix matrix =
        options->folder().can_i_deploy(options->version, options->selection, options->ignore);
    std::cout << (options->json ? to_json(matrix) + '\n' : to_string(matrix));
    return matrix.deployable() ? ExitStatus::passed : ExitStatus::check_failed;
  };
}

Command interactions_command(CLI::App& app) {
  auto source = std::make_shared<PactSource>();
  auto json = std::make_shared<bool>();
  source->declare(app);
  declare_json(app, *json);
  return [source, json] {
    const auto pacts = source->load();
    std::cout << (*json ? pact::interactions_json(pacts) + '\n' : pact::interactions_text(pacts));
    return ExitStatus::passed;
  };
}

Command strict_command(CLI::App& app) {
  auto file = std::make_shared<std::string>();
  app.add_option("--pact", *file, "A pact file")->required();
  return [file] {
    std::cout << pact::Pact::load(*file).strict().to_json();
    return ExitStatus::passed;
  };
}

void print_files(const std::vector<std::string>& files, bool as_json) {
  json::Json names = json::Json::array();
  for (const std::string& file : files) {
    names.push_back(json::encode_name(file));
    if (!as_json) std::cout << printable(file) << '\n';
  }
  if (as_json) std::cout << json::compact({{"files", names}}) << '\n';
}

Command build_command(CLI::App& app) {
  auto options = std::make_shared<FolderOptions>();
  app.add_option("--calls", options->files, "JSON with the calls to a pact builder")->required();
  app.add_option("--into", options->path, "The folder to write the pact to")->required();
  declare_json(app, options->json);
  return [options] {
    std::vector<std::string> written;
    for (const std::string& file : options->files) {
      const std::string text =
          json::at_place(printable(file), [&] { return json::read_file(file); });
      written.push_back(pact::build_from_calls(text).write(options->path));
    }
    print_files(written, options->json);
    return ExitStatus::passed;
  };
}

Command download_command(CLI::App& app) {
  auto source = std::make_shared<PactSource>();
  auto options = std::make_shared<FolderOptions>();
  source->declare_broker(app);
  app.get_option("--broker")->required();
  app.add_option("--into", options->path, "The folder to write the pacts to")->required();
  declare_json(app, options->json);
  return [source, options] {
    // A folder for each, since several versions of a consumer have the same file name.
    const std::filesystem::path into = options->path;
    if (std::filesystem::exists(into / "1")) {
      refuse(
          "--into: {} holds an earlier download, whose pacts would mix with these; remove it, or "
          "name another folder",
          json::quote(options->path));
    }
    std::vector<std::string> written;
    for (const pact::Pact& one : source->load())
      written.push_back(one.write(into / std::to_string(written.size() + 1)));
    print_files(written, options->json);
    return ExitStatus::passed;
  };
}

}  // namespace

void PactSource::declare_broker(CLI::App& app) {
  app.add_option("--provider", provider, "Take the pacts with this provider");
  auto* address = app.add_option("--broker", broker,
                                 "A Pact Broker's address. The login is PACT_BROKER_TOKEN, or "
                                 "PACT_BROKER_USERNAME and PACT_BROKER_PASSWORD");
  address->check([](const std::string& url) { return url.empty() ? "it is empty" : ""; });
  app.add_option("--selector", broker_selection.selectors, "A consumer version selector, as JSON")
      ->allow_extra_args(false)
      ->needs(address);
  app.add_option("--provider-branch", broker_selection.provider_branch, "The provider's branch")
      ->needs(address);
  app.add_flag("--pending", broker_selection.pending,
               "Pacts that the branch has never satisfied may fail")
      ->needs(address);
}

void PactSource::declare(CLI::App& app) {
  declare_broker(app);
  auto* file_option = app.add_option("--pact", files, "Pact files");
  app.add_flag("--strict", strict, "Their consumers reject unknown fields")
      ->needs(file_option)
      ->excludes("--broker");
  file_option->excludes("--provider", "--selector", "--pending");
  auto* folder_option = app.add_option("--folder", folder, "A pact folder")
                            ->excludes(file_option)
                            ->excludes("--broker");
  const auto selects = [&](const char* name, auto& into, const char* description) {
    return app.add_option(name, into, description)->needs(folder_option);
  };
  folder_option->needs("--provider");
  selects("--environment", selection.environments, "Only of the versions that are live there");
  selects("--tag", selection.tags, "Only of the versions with that tag");
  auto* name = selects("--consumer", consumer, "Only of this consumer");
  name->needs(selects("--consumer-version", consumer_version, "In this version")->needs(name));
}

std::vector<pact::Pact> PactSource::load() const {
  if (!folder.empty()) {
    pact::Selection chosen = selection;
    if (!consumer.empty()) chosen.versions.push_back({consumer, consumer_version});
    return pact::PactFolder(folder).pacts(provider, chosen);
  }
  if (!broker.empty() && files.empty()) {
    pact::BrokerPacts served = pact::PactBroker(broker).pacts(provider, broker_selection);
    for (const std::string& name : served.left_out)
      tell(fmt::format("the pact of {} has no messages, so it is left out", printable(name)));
    if (served.pacts.empty())
      refuse("the Pact Broker has no message pact with {} for these selectors", provider);
    return std::move(served.pacts);
  }
  if (files.empty()) refuse("name the pacts with --pact, --folder or --broker");
  std::vector<pact::Pact> pacts;
  for (const std::string& file : files) {
    const pact::Pact one = pact::Pact::load(file);
    pacts.push_back(strict ? one.strict() : one);
  }
  return pacts;
}

Command contract_command(CLI::App& app) {
  app.require_subcommand(1);
  std::map<std::string, Command> commands;
  const auto add = [&](const char* name, const char* description, Command (*declare)(CLI::App&)) {
    commands[name] = declare(*app.add_subcommand(name, description));
  };
  add("verify", "Check messages against pacts", contract_verify_command);
  add("interactions", "List what pacts expect", interactions_command);
  add("strict", "Print a pact as that of a consumer that rejects unknown fields", strict_command);
  add("build", "Write a pact from the calls to a builder", build_command);
  add("download", "Save the pacts that a Pact Broker selects", download_command);
  add("publish", "Put a consumer version's pacts in the folder", publish_command);
  add("create-version", "Add a version that has no contract yet", create_version_command);
  add("create-environment", "Add an environment with nothing in it", create_environment_command);
  add("tag", "Move a tag to a version", tag_command);
  add("record-deployment", "Replace the deployed version", record_deployment_command);
  add("record-release", "Add a version beside those that are live", record_release_command);
  add("retire", "End a version's deployments and releases", retire_command);
  add("live", "List the versions that are deployed or released", live_command);
  add("can-i-deploy", "Say whether a version works with all that is live", can_i_deploy_command);
  return [&app, commands] { return commands.at(app.get_subcommands().front()->get_name())(); };
}

}  // namespace mini_broker::cli
