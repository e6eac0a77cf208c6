// Solves, verifies the solution as it came, and reads a stream.
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import lockstep.client.ApiClient;
import lockstep.client.api.*;
import lockstep.client.model.*;

public class RoundTrip {
  public static void main(String[] args) throws Exception {
    var client = new ApiClient();
    client.updateBaseUri(args[0]);
    client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + args[1]));
    var problem = new Problem().mode(Problem.ModeEnum.GHOST).grid(List.of("a.A")).includeCells(true);

    var solution = new SolvingApi(client).solve(problem);
    var verdict = new ToolsApi(client).verify(new Plan().problem(problem).solution(solution));
    File stream = new StreamingApi(client).solveStream(problem);
    var lines = Files.readAllLines(stream.toPath());
    var last = client.getObjectMapper().readValue(lines.get(lines.size() - 1), StreamLine.class);
    var word = verdict.getValid() ? "valid" : "invalid";
    System.out.println(word + " " + verdict.getSteps() + " " + last.getSolution().getStatus());
  }
}
