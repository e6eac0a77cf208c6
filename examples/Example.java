// java Example URL KEY
import java.util.List;
import lockstep.client.ApiClient;
import lockstep.client.ApiException;
import lockstep.client.api.SolvingApi;
import lockstep.client.model.Batch;
import lockstep.client.model.ErrorReport;
import lockstep.client.model.Problem;
import lockstep.client.model.Problem.ModeEnum;

public class Example {
  public static void main(String[] args) throws Exception {
    var client = new ApiClient();
    client.updateBaseUri(args[0]);
    client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + args[1]));
    var api = new SolvingApi(client);

    var rows = List.of("#####", "#A#B#", "#   #", "#b#a#", "#####");
    var ghosts = new Problem().mode(ModeEnum.GHOST).grid(rows);
    var body = new Problem().mode(ModeEnum.BODY).grid(List.of("DD.Q"));
    var broken = new Problem().mode(ModeEnum.GHOST).grid(List.of("aAb"));

    for (var problem : List.of(ghosts, body)) {
      var solution = api.solve(problem);
      System.out.println(solution.getMode() + " " + solution.getStatus() + " " + solution.getSteps());
    }

    for (var result : api.solveBatch(new Batch().problems(List.of(body, broken))).getResults()) {
      var solution = result.getSolution();
      var text = solution == null ? result.getError().getCode() : solution.getPaths().get(0).getMoves();
      System.out.println("batch " + text);
    }

    try {
      api.solve(broken);
    } catch (ApiException error) {
      var report = client.getObjectMapper().readValue(error.getResponseBody(), ErrorReport.class);
      System.out.println(report.getStatus() + " " + report.getErrors().get(0).getPointer());
    }
  }
}
