// The operations of the form y = alpha (something) + beta y.
#include <ferry/blas/sparse.hpp>
#include <ferry/blas/vectors.hpp>

#include "blas/rows/arguments.hpp"
#include "blas/rows/row_tasks.hpp"

namespace ferry::blas::detail {
namespace {

/// A scalar without its handles, which a body must not keep.
class scalar_form {
 public:
  explicit scalar_form(const untyped_scalar& of)
      : constant_(of.constant),
        has_numerator_(of.numerator),
        has_denominator_(of.denominator),
        has_real_data_(of.has_real_data) {}

  template <class T>
  [[nodiscard]] factor<T> bind(const view_list& read) const {
    return {from_parts<T>(constant_.real(), constant_.imag()),
            has_numerator_ ? read.get<const untyped_number>(0).data() : nullptr,
            has_denominator_ ? read.get<const untyped_number>(read.size() - 1).data() : nullptr, has_real_data_};
  }

 private:
  std::complex<double> constant_;
  bool has_numerator_;
  bool has_denominator_;
  bool has_real_data_;
};

std::vector<any_access> reads_of_scalar(std::string_view call, const untyped_scalar& of, const untyped_output& y) {
  std::vector<any_access> list;
  for (const untyped_input& part : {of.numerator, of.denominator}) {
    if (!part) continue;
    require_length(call, part, 1);
    require_apart(call, part, y);
    list.emplace_back(reads(part));
  }
  return list;
}

/// What the tasks of one operation share.
struct combination {
  combination(std::string_view call, precision type, const untyped_scalar& alpha, const untyped_scalar& beta,
              const untyped_output& y)
      : alpha_reads(reads_of_scalar(call, alpha, y)),
        beta_reads(reads_of_scalar(call, beta, y)),
        forms{type, scalar_form{alpha}, scalar_form{beta}},
        overwrites(beta.constant == 0.0 && beta_reads.empty()) {}

  [[nodiscard]] auto output(const untyped_output& part) const { return overwrites ? writes(part) : updates(part); }

  struct step_maker {
    precision type;
    scalar_form alpha;
    scalar_form beta;

    product_step operator()(const view_list& of_alpha, const view_list& of_beta, view<untyped_number> y) const {
      return with_number_type<product_step>(type, [&]<class T>(T /*zero*/) {
        return add_product<T>{alpha.bind<T>(of_alpha), beta.bind<T>(of_beta), view_as<T>(y)};
      });
    }
    row_step operator()(const view_list& of_alpha, const view_list& of_beta, view<untyped_number> y,
                        view<const untyped_number> x) const {
      return with_number_type<row_step>(type, [&]<class T>(T /*zero*/) {
        return add_vector<T>{{alpha.bind<T>(of_alpha), beta.bind<T>(of_beta), view_as<T>(y)}, view_as<const T>(x)};
      });
    }
  };

  std::vector<any_access> alpha_reads;
  std::vector<any_access> beta_reads;
  step_maker forms;
  bool overwrites;
};

}  // namespace

void combine_vectors(flow& flow, std::string_view call, precision type, const untyped_scalar& alpha,
                     const untyped_input& x, const untyped_scalar& beta, const untyped_output& y,
                     const options& given) {
  require_length(call, y, x.extent(0));
  combination terms{call, type, alpha, beta, y};
  if (are_same_vector(x, y)) {
    terms.overwrites = false;
  } else {
    require_apart(call, x, y);
  }
  for (const row_block& block : cut_rows(flow, type, y.extent(0), given)) {
    submit_rows(flow, call, block, {}, terms.forms, terms.alpha_reads, terms.beta_reads,
                terms.output(y.slice(block.rows)), reads(x.slice(block.rows)));
  }
}

void multiply_sparse(flow& flow, const untyped_scalar& alpha, const untyped_csr& a, const untyped_input& x,
                     const untyped_scalar& beta, const untyped_output& y, const options& given) {
  require_length("spmv", x, a.extents[1]);
  require_length("spmv", y, a.extents[0]);
  require_apart("spmv", x, y);
  require_apart("spmv", a.values, y);
  const combination terms{"spmv", a.type, alpha, beta, y};
  for (const row_block& block : cut_rows(flow, a, given)) {
    submit_products(flow, "spmv", block, {}, a, x, terms.forms, terms.alpha_reads, terms.beta_reads,
                    terms.output(y.slice(block.rows)));
  }
}

}  // namespace ferry::blas::detail
