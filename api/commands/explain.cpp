#include "api/commands.hpp"
#include "report/explanation.hpp"
#include "report/html.hpp"

namespace ledge {

Outcome perform(ExplainTask task, Session& session) {
  session.attach(task.request);
  const Explanation explanation = explain(task.request);
  if (session.wants_page_data) {
    session.out() << explanation_page_data(explanation);
  } else {
    session.out() << (session.wants_json() ? explanation_json(explanation) : explanation_text(explanation));
  }
  return {};
}

}  // namespace ledge
