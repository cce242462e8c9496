#include "workers/steps/copying.h"

#include <algorithm>

namespace upsert {
namespace {

class ModelledCatalog final : public WritableCatalog {
 public:
  ModelledCatalog(Database& database, const std::vector<Column>& models) : database_(&database), models_(&models) {}

  Column predict_column(const NewColumn& column) const override {
    const Column usual = database_->catalog().predict_column(column);  // It also checks the name.
    const auto model = std::ranges::find(*models_, column.name, &Column::name);
    return model == models_->end() ? usual : database_->declare_like(*model).value_or(usual);
  }

  std::optional<Table> describe(const std::string& name) override { return database_->catalog().describe(name); }
  void expect(const std::vector<std::string>& names) override { database_->catalog().expect(names); }
  void create_table(const std::string& name, std::span<const Column> columns,
                    std::span<const std::string> key) override {
    database_->catalog().create_table(name, columns, key);
  }
  void add_column(const Table& table, const Column& column) override { database_->catalog().add_column(table, column); }

 private:
  Database* database_;
  const std::vector<Column>* models_;
};

}  // namespace

Table define_like(Database& database, const std::vector<Column>& models, const Define& request, bool pretend) {
  ModelledCatalog catalog(database, models);
  return define(catalog, request, pretend);
}

}  // namespace upsert
