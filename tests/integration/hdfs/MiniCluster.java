import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Usage: MiniCluster WORK LOGS simple|kerberos HTTP_PORT HTTP_PORT. Runs the name service "prod" on
 * loopback, with two NameNodes, a copy of LOGS as /logs and an /out in which anyone may write, until
 * it is killed.
 *
 * <p>It leaves hdfs-site.xml in WORK, with Kerberos also keytab and kdc-port, and then ready. The
 * first NameNode is active until WORK/fail-over appears; when the second is, that file is removed.
 */
public class MiniCluster {
    public static void main(String[] args) throws Exception {
        LogManager.getRootLogger().setLevel(Level.WARN);
        Path work = Paths.get(args[0]);
        Configuration configuration = new Configuration();
        configuration.set("hadoop.tmp.dir", args[0]);
        configuration.set("dfs.blocksize", "1m");
        configuration.set("dfs.webhdfs.rest-csrf.enabled", "true");
        configuration.set("dfs.webhdfs.rest-csrf.browser-useragents-regex", ".*");
        configuration.set("dfs.client.failover.proxy.provider.prod",
                "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
        if (args[2].equals("kerberos")) {
            secure(work, configuration);
        }
        MiniDFSNNTopology.NSConf service = new MiniDFSNNTopology.NSConf("prod")
                .addNN(new MiniDFSNNTopology.NNConf("one").setHttpPort(Integer.parseInt(args[3])))
                .addNN(new MiniDFSNNTopology.NNConf("two").setHttpPort(Integer.parseInt(args[4])));
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration, new File(args[0], "dfs"))
                .nnTopology(new MiniDFSNNTopology().addNameservice(service))
                .build();
        cluster.waitActive();
        cluster.transitionToActive(0);
        copy(Paths.get(args[1]), cluster.getFileSystem(0));
        FileSystem.mkdirs(cluster.getFileSystem(0), new org.apache.hadoop.fs.Path("/out"),
                new FsPermission("777"));
        try (OutputStream site = Files.newOutputStream(work.resolve("hdfs-site.xml"))) {
            cluster.getConfiguration(0).writeXml(site);
        }
        Files.createFile(work.resolve("ready"));

        while (!Files.exists(work.resolve("fail-over"))) {
            Thread.sleep(100);
        }
        cluster.transitionToStandby(0);
        cluster.transitionToActive(1);
        cluster.triggerHeartbeats();
        Files.delete(work.resolve("fail-over"));
        Thread.currentThread().join();
    }

    private static void secure(Path work, Configuration configuration) throws Exception {
        MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), work.toFile());
        kdc.start();
        File keytab = work.resolve("keytab").toFile();
        kdc.createPrincipal(keytab, "hdfs/localhost", "HTTP/localhost");
        Files.writeString(work.resolve("kdc-port"), Integer.toString(kdc.getPort()));

        String server = "hdfs/localhost@" + kdc.getRealm();
        String web = "HTTP/localhost@" + kdc.getRealm();
        for (String node : List.of("dfs.namenode", "dfs.datanode")) {
            configuration.set(node + ".kerberos.principal", server);
            configuration.set(node + ".keytab.file", keytab.getPath());
        }
        configuration.set("dfs.web.authentication.kerberos.principal", web);
        configuration.set("dfs.block.access.token.enable", "true");
        configuration.set("ignore.secure.ports.for.testing", "true");
        configuration.set("hadoop.security.authentication", "kerberos");
        configuration.set("hadoop.http.authentication.type", "kerberos");
        configuration.set("hadoop.http.authentication.kerberos.principal", web);
        configuration.set("hadoop.http.authentication.kerberos.keytab", keytab.getPath());
        UserGroupInformation.setConfiguration(configuration);
    }

    /** Many at a time, since closing a file mostly waits for the data node's report. */
    private static void copy(Path root, FileSystem hdfs) throws Exception {
        List<Callable<Long>> copies = new ArrayList<>();
        Files.walk(root).filter(Files::isRegularFile).forEach(file -> copies.add(() -> {
            String target = "/logs/" + root.relativize(file);
            try (OutputStream out = hdfs.create(new org.apache.hadoop.fs.Path(target))) {
                return Files.copy(file, out);
            }
        }));
        ExecutorService pool = Executors.newFixedThreadPool(32);
        try {
            for (Future<Long> copy : pool.invokeAll(copies)) {
                copy.get();
            }
        } finally {
            pool.shutdown();
        }
    }
}
